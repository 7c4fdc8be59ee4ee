"""Writes, starts and removes systemd units, for a device and a clinic alike."""

import os
import re
import subprocess
import sys
from pathlib import Path

from laughline.data.errors import LaughlineError

PREFIX = Path("/opt/laughline")  # where systemd/install puts the program, and where the units expect it
PACKAGE = "laughline"  # a device's Debian package
UNITS_FOLDER = Path("/etc/systemd/system")
COMMAND = Path("/usr/local/bin/laughline")
CLINIC_UNITS = (
    "laughline-broker.service",
    "laughline-collector.service",
    "laughline-web.service",
    "laughline-mail.timer",
    "laughline-nightly.timer",
)
TIMED_UNITS = "laughline-mail.service", "laughline-nightly.service"  # only their timers start them
CLINIC_USERS = Path("/etc/sysusers.d/laughline-clinic.conf")
REPOSITORY_UNIT = "laughline-repository.service"  # from the first `clinic release` on
_HIDDEN_FROM_UNITS = ("/home", "/root", "/tmp", "/var/tmp", "/run/user")


def templates() -> Path:
    """Return the clone's systemd folder, or the wheel's copy of it."""
    package = Path(__file__).parents[1]
    beside = package.with_name("laughline_systemd")
    return beside if beside.is_dir() else package.parents[1] / "systemd"


def require_installable(root: Path = Path("/"), prefix: Path = Path(sys.prefix)) -> None:
    require_root(root)
    is_hidden = any(prefix.is_relative_to(hidden) for hidden in _HIDDEN_FROM_UNITS)
    if is_hidden or re.search(r"[^\w/.-]", str(prefix)):
        raise LaughlineError(f"the service cannot run from {prefix}; run `sudo systemd/install` in a clone")


def require_root(root: Path) -> None:
    if not os.access(root, os.W_OK):
        raise LaughlineError("this changes the system; run it with sudo")


def write_unit(unit: str, root: Path, prefix: Path) -> None:
    text = (templates() / unit).read_text().replace(str(PREFIX), str(prefix))
    write_public(under(root, UNITS_FOLDER / unit), text)


def start_units(units: list[str], root: Path, prefix: Path) -> None:
    """Write and enable the units, put the command on the path, and restart them if systemd is running."""
    for unit in units:
        write_unit(unit, root, prefix)
    if not os.path.lexists(command := under(root, COMMAND)):
        command.parent.mkdir(parents=True, exist_ok=True)
        command.symlink_to(prefix / "bin/laughline")
    run("systemctl", f"--root={root}", "enable", *units)
    if is_live(root):
        run("systemctl", "daemon-reload")
        run("systemctl", "restart", *units)


def remove_units(units: list[str], root: Path) -> None:
    if units:
        if is_live(root):
            run("systemctl", "stop", *units)
        run("systemctl", f"--root={root}", "disable", *units)
    for unit in units:
        under(root, UNITS_FOLDER / unit).unlink()


def is_running(unit: str) -> bool:
    return not subprocess.run(["systemctl", "is-active", "--quiet", unit]).returncode


def is_failed(unit: str) -> bool:
    return not subprocess.run(["systemctl", "is-failed", "--quiet", unit]).returncode


def is_live(root: Path) -> bool:
    return root == Path("/") and Path("/run/systemd/system").is_dir()


def is_packaged(root: Path, prefix: Path) -> bool:
    return under(root, prefix / "debian-package").exists()


def repository_port(broker_port: int) -> int:
    """Return the port of a clinic's releases. It follows from the broker's, which every device knows."""
    return broker_port + 1


def under(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def write_public(path: Path, text: str) -> None:
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True)
        path.parent.chmod(0o755)
    path.write_text(text)
    path.chmod(0o644)


def apt(*arguments: str) -> None:
    options = "--yes", "--no-install-recommends", "--no-remove", "--option=DPkg::Lock::Timeout=1800"
    run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", *options, *arguments)


def run(*command: str) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise LaughlineError(f"`{' '.join(command)}` failed: {result.stderr.strip()}")
    return result.stdout
