"""Installs the release that the clinic offers, and returns to the one before unless it proves healthy.

A power cut or a bad release can leave the installed program unable to run. So each attempt is finished by a
unit of its own, which runs a copy of the earlier program, at once or at the next boot.
"""

import os
import pwd
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path

from laughline.data.errors import LaughlineError
from laughline.device.listener.control import SYSTEM_STATE
from laughline.device.system import installation
from laughline.device.system.upgrades import data_copy, health
from laughline.device.system.upgrades.history import (
    FINISH,
    FOLDER,
    UpgradeAttempt,
    is_unfinished,
    read_history,
    write_history,
)
from laughline.device.system.upgrades.idle import wait_for_no_check
from laughline.device.system.upgrades.offers import clinic_repository, installed_version, is_newer
from laughline.host import services
from laughline.host.files import replace_file
from laughline.host.logs import log
from laughline.host.services import PACKAGE, PREFIX, UNITS_FOLDER

_WORK = FOLDER / "work"
_PREVIOUS = _WORK / "previous"  # the earlier package, unpacked. FINISH runs it from there
_EARLIER_UNITS = _WORK / "units.txt"
_WATCH_S = 60  # longer than the listener's watchdog waits
_NEEDED_MB = 1500  # for the download, and for two more copies of the program


def try_offered_release() -> None:
    """Install the release that is offered, if it is new. If an attempt began, `FINISH` must run next."""
    shutil.rmtree(_WORK, ignore_errors=True)
    try:
        repository = clinic_repository(_WORK / "apt")
        version = repository.offered()
        if not is_newer(version, installed_version()):
            log.info("the clinic offers %s, which is not new", version)
        elif not read_history().may_try(version):
            log.info("the clinic offers %s, which was tried and undone", version)
        elif shutil.disk_usage(FOLDER).free < _NEEDED_MB * 10**6:
            raise LaughlineError(f"an upgrade needs {_NEEDED_MB:,} MB of free space")
        else:
            _attempt(version, repository.download())
    finally:
        if not is_unfinished():
            shutil.rmtree(_WORK, ignore_errors=True)


def finish() -> None:
    """Return to the earlier release if the new one was not found healthy, and clear up."""
    if (history := read_history()).must_return:
        log.warning(
            "undoing the upgrade to %s: %s", history.attempts[-1].version, history.attempts[-1].reason
        )
        _return_to_previous()
        os.sync()
        history.must_return = False
        write_history(history)
    with _as_service_user():
        data_copy.remove_copy(SYSTEM_STATE)
    services.run("systemctl", "start", "--no-block", *installation.device_units())
    services.run("systemctl", "disable", FINISH)
    (UNITS_FOLDER / FINISH).unlink()
    os.sync()
    shutil.rmtree(_WORK)


def _attempt(version: str, package: Path) -> None:
    log.info("upgrading to %s", version)
    services.apt("install", "--download-only", str(package))  # what it needs of the system
    wait_for_no_check()
    _keep_previous()
    wait_for_no_check()
    # Both tests follow a restart, since a microphone with a noise gate seems dead after one.
    with suppress(LaughlineError):
        services.run("systemctl", "restart", installation.LISTENER)
    failing_before = health.failing_checks(watch_s=0)
    _stop_services()
    with _as_service_user():
        data_copy.save_copy(SYSTEM_STATE)
    os.sync()
    history = read_history()
    history.attempts.append(UpgradeAttempt(version))
    history.tried_by, history.must_return = metadata.version("laughline"), True
    write_history(history)

    # From here on this process may import nothing, since its files are being replaced.
    try:
        services.apt("install", str(package))
        failing = health.failing_checks(watch_s=_WATCH_S)
        attempt = health.judged(version, failing_before=failing_before, failing_after=failing)
    except LaughlineError as error:
        log.warning("%s", error)
        attempt = UpgradeAttempt(version, "failed", "it did not install")
    os.sync()
    history.attempts[-1], history.must_return = attempt, attempt.outcome != "installed"
    write_history(history)
    log.info("%s: %s", version, attempt.outcome)


def _keep_previous() -> None:
    services.run("env", f"--chdir={_WORK}", "dpkg-repack", "--generate", "--tag=none", PACKAGE)
    (tree,) = _WORK.glob("dpkg-repack*")
    tree.rename(_PREVIOUS)
    _EARLIER_UNITS.write_text("\n".join(_units()))
    os.sync()
    replace_file(UNITS_FOLDER / FINISH, (services.templates() / FINISH).read_text(), mode=0o644)
    services.run("systemctl", "enable", FINISH)


def _return_to_previous() -> None:
    _stop_services()
    earlier = _EARLIER_UNITS.read_text().split()
    services.remove_units([unit for unit in _units() if unit not in (*earlier, FINISH)], Path("/"))
    # dpkg has no list of what it had unpacked when the power failed. This also frees space for the copies.
    shutil.rmtree(PREFIX, ignore_errors=True)
    with _as_service_user():
        data_copy.return_to_copy(SYSTEM_STATE)
    package = str(_WORK / "previous.deb")
    services.run("dpkg-deb", "-Znone", "--build", str(_PREVIOUS), package)
    services.run("dpkg", "--install", package)


def _stop_services() -> None:
    wait_for_no_check()
    services.run("systemctl", "stop", *installation.device_units())


def _units() -> list[str]:
    return [path.name for path in UNITS_FOLDER.glob("laughline*") if path.is_file()]


@contextmanager
def _as_service_user() -> Iterator[None]:
    """Give up root's rights meanwhile: the services can put links in the state folder, and own its files."""
    user = pwd.getpwnam("laughline")
    os.setegid(user.pw_gid)
    os.seteuid(user.pw_uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)
