"""Sets up a device's systemd services, with their user and settings, and removes an installation."""

import json
import shutil
import sys
from pathlib import Path

from laughline.audio.devices import MicrophoneError, choose, list_microphones
from laughline.data.errors import LaughlineError
from laughline.device.listener.control import SYSTEM_STATE
from laughline.device.store.erasure import shred
from laughline.device.system.drop_ins import remove_drop_ins, write_drop_ins
from laughline.device.system.upgrades import choice, history
from laughline.host.services import (
    CLINIC_UNITS,
    CLINIC_USERS,
    COMMAND,
    PREFIX,
    REPOSITORY_UNIT,
    TIMED_UNITS,
    UNITS_FOLDER,
    is_live,
    is_packaged,
    remove_units,
    require_installable,
    require_root,
    run,
    start_units,
    templates,
    under,
    write_public,
)
from laughline.host.settings import SYSTEM_SETTINGS, Settings, load_settings

LISTENER, KIOSK, SYNC = "laughline.service", "laughline-kiosk.service", "laughline-sync.service"
NETWORK = "laughline-network.service"
_DEVICE_UNITS = LISTENER, KIOSK, SYNC, NETWORK
_USERS = Path("/etc/sysusers.d/laughline.conf")
_BROWSER = "bin/kiosk-browser"  # under the prefix
_AUTOSTART = Path("/etc/xdg/autostart/laughline-kiosk.desktop")


def install(
    units: list[str], *, microphone: str | None, root: Path = Path("/"), prefix: Path = Path(sys.prefix)
) -> None:
    """Install, or upgrade: settings and state that are already there stay as they are."""
    require_installable(root, prefix)
    if not (settings_file := under(root, SYSTEM_SETTINGS)).exists():
        write_public(settings_file, _first_settings(microphone, root))
    settings = load_settings(settings_file)
    if microphone is not None and microphone.casefold() not in (settings.microphone or "").casefold():
        raise LaughlineError(f"{SYSTEM_SETTINGS} is already there; change `microphone` in it")
    if settings.state_path != SYSTEM_STATE:
        raise LaughlineError(f'{SYSTEM_SETTINGS}: the service needs `state_dir = "{SYSTEM_STATE}"`')
    if SYNC in units and settings.fleet is None:
        raise LaughlineError(
            f"--sync needs [fleet] in {SYSTEM_SETTINGS}; or leave it out, and run `laughline join FILE`"
        )

    write_public(under(root, _USERS), (templates() / "sysusers.conf").read_text())
    run("systemd-sysusers", f"--root={root}", _USERS.name)
    write_drop_ins(root)
    units = sorted({*units, NETWORK, *_installed(root)})
    if KIOSK in units:
        for path in _screen_files(root, prefix):
            write_public(path, (templates() / path.name).read_text().replace(str(PREFIX), str(prefix)))
        under(root, prefix / _BROWSER).chmod(0o755)
    if choice.is_accepted(root):
        choice.write_files(root)
    start_units(units, root, prefix)


def is_service(settings: Settings) -> bool:
    """Whether these are the settings of an installed device."""
    return settings.state_path == SYSTEM_STATE and LISTENER in _installed(Path("/"))


def device_units() -> list[str]:
    return _installed(Path("/"))


def remove_sync(root: Path = Path("/")) -> None:
    require_root(root)
    remove_units(_installed(root, (SYNC,)), root)


def remove(*, purge: bool, root: Path = Path("/"), prefix: Path = Path(sys.prefix)) -> None:
    """Remove the service and the program. Only `purge` removes the state, the settings and the user."""
    require_root(root)
    if history.is_unfinished(root):  # its end would put the program back
        raise LaughlineError("an upgrade is under way; try again in a few minutes")
    if purge and under(root, CLINIC_USERS).exists():
        raise LaughlineError("this is a clinic, whose database and keys --purge does not erase; leave it out")
    choice.decline(root)
    remove_units(_installed(root, (*_DEVICE_UNITS, *CLINIC_UNITS, *TIMED_UNITS, REPOSITORY_UNIT)), root)
    for path in _screen_files(root, prefix):
        path.unlink(missing_ok=True)
    remove_drop_ins(root)
    if under(root, COMMAND).is_symlink():
        under(root, COMMAND).unlink()
    if is_live(root):
        run("systemctl", "daemon-reload")
    if purge:
        shred(under(root, SYSTEM_STATE))
        shred(under(root, SYSTEM_SETTINGS.parent))
        shutil.rmtree(under(root, history.FOLDER), ignore_errors=True)
        if under(root, _USERS).exists():
            under(root, _USERS).unlink()
            for user in ("laughline", "laughline-network"):
                run("userdel", "--prefix", str(root), user)
    if prefix == PREFIX and not is_packaged(root, prefix):
        shutil.rmtree(under(root, PREFIX), ignore_errors=True)


def _first_settings(microphone: str | None, root: Path) -> str:
    text = (templates() / "laughline.toml").read_text()
    if microphone is None:
        return text
    quoted = json.dumps(_full_name(microphone, root), ensure_ascii=False)
    return text.replace('# microphone = "USB"', f"microphone = {quoted}")


def _full_name(microphone: str, root: Path) -> str:
    """Return a microphone's whole name, since a part of it could come to match another microphone."""
    try:
        return choose(list_microphones(), microphone).name if is_live(root) else microphone
    except MicrophoneError:
        return microphone  # not plugged in yet; `doctor` says so


def _screen_files(root: Path, prefix: Path) -> list[Path]:
    """Return the files that open the kiosk's page on the desktop."""
    return [under(root, path) for path in (prefix / _BROWSER, _AUTOSTART)]


def _installed(root: Path, units: tuple[str, ...] = _DEVICE_UNITS) -> list[str]:
    return [unit for unit in units if under(root, UNITS_FOLDER / unit).exists()]
