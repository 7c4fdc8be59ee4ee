"""The time and peak memory of every feature, through each interface, beside its peer.

    python -m benchmarks.speed [GROUP...] [--repeats N] [--librosa PYTHON] [--against CLONE]

Each job runs on a usual input and on one ten times its size. Missed targets are named on standard error.
"""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.table import HEADER, line
from benchmarks.speed.timing import Bench
from benchmarks.tables import finish

# group: the module whose function of that name yields its rows
GROUPS = {
    **dict.fromkeys(["vowel", "speech", "features", "scan", "enrol", "demo"], "recordings"),
    **dict.fromkeys(["status", "report", "export", "sync"], "device"),
    "kiosk": "kiosk",
    "web": "clinic",
    "training": "training",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", default=list(GROUPS), metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="runs, of which the least counts")
    parser.add_argument("--librosa", metavar="PYTHON", help="one that has librosa; otherwise uv installs it")
    parser.add_argument("--against", type=Path, metavar="CLONE", help="another clone, as training's peer")
    options, missed = parser.parse_args(), False
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group called {min(unknown)}")
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # for the peers too
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(HEADER)
    with TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        bench = Bench(Path(folder), options.repeats, options.librosa, options.against)
        for group in options.groups:
            for row in getattr(import_module(f"benchmarks.speed.{GROUPS[group]}"), group)(bench):
                print(line(row), flush=True)
                if row.is_met is False:
                    print(f"Missed: {row}", file=sys.stderr)
                    missed = True
    finish(not missed)


if __name__ == "__main__":
    main()
