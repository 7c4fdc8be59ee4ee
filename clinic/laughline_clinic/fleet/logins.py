"""The broker's logins: one for the collector, and one for each device."""

import os
import re
import secrets
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from laughline.data.errors import LaughlineError
from laughline.host.files import PRIVATE_MODE, locked, replacing

COLLECTOR = "collector"  # the access rules name it
BROKER_FOLDER, CONFIGURATION_FILE, PASSWORDS_FILE = "broker", "mosquitto.conf", "passwords"


def mosquitto_program(name: str) -> str:
    if (found := shutil.which(name) or shutil.which(name, path="/usr/sbin")) is None:
        raise LaughlineError(f"{name} is missing; install the broker with `sudo apt install mosquitto`")
    return found


def new_password() -> str:
    return secrets.token_urlsafe(24)


def hashed(password: str) -> str:
    """Return Mosquitto's hash of a password, made in a private file: anyone can read a command line."""
    with NamedTemporaryFile("w") as file:
        file.write(f"name:{password}\n")
        file.flush()
        result = subprocess.run([mosquitto_program("mosquitto_passwd"), "-U", file.name], capture_output=True)
        if result.returncode or not (text := Path(file.name).read_text()).startswith("name:$"):
            raise LaughlineError(f"mosquitto_passwd failed: {result.stderr.decode(errors='replace')}")
    return text.strip().removeprefix("name:")


def read_logins(setup_dir: Path) -> dict[str, str]:
    """Return each login's hash, by name."""
    path = setup_dir / BROKER_FOLDER / PASSWORDS_FILE
    return dict(re.findall(r"^([^#:\n]+):(\S+)", path.read_text(), re.MULTILINE)) if path.exists() else {}


@contextmanager
def editing(setup_dir: Path) -> Iterator[dict[str, str]]:
    """Yield each login's hash, by name. A running broker then follows, and drops whoever lost theirs."""
    folder = setup_dir / BROKER_FOLDER
    path = folder / PASSWORDS_FILE
    with locked(folder):
        if not path.exists():
            path.touch(PRIVATE_MODE)
        before = read_logins(setup_dir)
        yield (logins := dict(before))
        if logins != before:
            with replacing(path, mode=PRIVATE_MODE) as file:
                os.fchown(file.fileno(), path.stat().st_uid, -1)  # under sudo, it stays the broker's
                file.write("".join(f"{name}:{secret}\n" for name, secret in logins.items()).encode())
            _reload(folder)


def _reload(folder: Path) -> None:
    with suppress(FileNotFoundError, ProcessLookupError, ValueError):  # it is not running
        (pid_file,) = re.findall(r"^pid_file (.+)", (folder / CONFIGURATION_FILE).read_text(), re.MULTILINE)
        pid = int(Path(pid_file).read_text())
        if Path(f"/proc/{pid}/comm").read_text().strip() == "mosquitto":  # the file outlasts a crash
            os.kill(pid, signal.SIGHUP)
