"""Takes the system's updates with unattended-upgrades, between checks."""

import subprocess
import time
from pathlib import Path

from laughline.data.errors import LaughlineError
from laughline.device.system import installation
from laughline.device.system.upgrades.idle import is_checking, wait_for_no_check
from laughline.host import services

_DPKG_STATUS = Path("/var/lib/dpkg/status")
_REBOOT_REQUIRED = Path("/run/reboot-required")


def take_system_updates() -> None:
    services.apt("update")
    wait_for_no_check()
    before = _DPKG_STATUS.read_bytes()
    with subprocess.Popen(["unattended-upgrade", "--minimal-upgrade-steps"]) as process:
        while process.poll() is None and not is_checking():
            time.sleep(1)
        process.terminate()  # it ends the package that it is on, and leaves the rest for the next night
    if _DPKG_STATUS.read_bytes() != before:
        wait_for_no_check()
        services.run("systemctl", "try-restart", *installation.device_units())  # onto the new libraries
    if process.returncode:
        raise LaughlineError("unattended-upgrade did not finish; see /var/log/unattended-upgrades")


def reboot_if_required() -> None:
    if _REBOOT_REQUIRED.exists():
        wait_for_no_check()
        services.run("systemctl", "reboot")
