"""What a test needs from the machine. Without it the test skips, or fails when CI is set."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared_folder():
    folder = Path(os.environ.get("LAUGHLINE_SHARED", ROOT.parent / "shared")).resolve()
    if not (folder / "data").is_dir():
        missing(f"no recordings at {folder}; set LAUGHLINE_SHARED")
    return folder


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or missing(f"{name} is not installed")
