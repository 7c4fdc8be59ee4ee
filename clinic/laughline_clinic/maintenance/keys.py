"""Puts back a backup's keys, device logins and settings."""

import os
from collections.abc import Collection
from pathlib import Path

import msgspec
from msgspec.structs import replace

from laughline.host.files import PRIVATE_MODE, replace_file
from laughline.host.settings import SYSTEM_SETTINGS, FleetSettings, Settings, load_settings
from laughline_clinic.fleet import logins
from laughline_clinic.fleet.setup import (
    CERTIFICATE_FILE,
    KEY_FILES,
    LOGINS_FILE,
    MAIL_PASSWORD_FILE,
    PASSWORD_FILE,
    PUBLIC_MODE,
    SIGNING_KEY_FILE,
    SetupOptions,
    is_installed,
    set_up_folder,
    set_up_system,
    setup_dir,
    toml_section,
)

_SETTINGS_MODE = 0o640  # a database's URL may hold a password


def holds_keys(folder: Path) -> bool:
    return all((folder / name).exists() for name in (*KEY_FILES, SYSTEM_SETTINGS.name))


def has_same_keys(saved: Path, here: Path) -> bool:
    """Whether two folders are one clinic's. Either of the two keys may have been lost."""
    return any(
        (saved / name).exists()
        and (here / name).exists()
        and (saved / name).read_bytes() == (here / name).read_bytes()
        for name in (SIGNING_KEY_FILE, CERTIFICATE_FILE)
    )


def put_back(saved: Path, settings: Settings, retired: Collection[str]) -> bool:
    """Put back the keys and settings, and return whether they took the place of a new setup's.

    Of a clinic's own files, only those that are missing or older are replaced.
    """
    here = setup_dir(settings)
    is_new_setup = not has_same_keys(saved, here)
    wanted = [name for name in KEY_FILES if is_new_setup or _is_outdated(here / name, saved / name)]
    (here / logins.BROKER_FOLDER).mkdir(exist_ok=True)
    if is_new_setup:  # before the keys, by which a second try would take these settings for the clinic's own
        _write_settings(saved, settings)
    for name in wanted:
        if name != LOGINS_FILE:
            mode = PUBLIC_MODE if name == str(CERTIFICATE_FILE) else PRIVATE_MODE
            replace_file(here / name, (saved / name).read_bytes(), mode=mode)
    if {LOGINS_FILE, PASSWORD_FILE} & {*wanted}:
        with logins.editing(here) as hashes:
            if LOGINS_FILE in wanted:
                hashes.clear()
                hashes |= {
                    name: each for name, each in logins.read_logins(saved).items() if name not in retired
                }
            hashes[logins.COLLECTOR] = logins.hashed((here / PASSWORD_FILE).read_text().strip())
    for name in wanted:  # so that a later backup's are seen to be later
        os.utime(here / name, ((at := (saved / name).stat().st_mtime), at))
    return is_new_setup


def set_up_again(settings: Settings) -> None:
    """Write the broker's configuration. An installed clinic also gets its files' owners, and a restart."""
    if is_installed(settings):
        set_up_system(SetupOptions())
    else:
        set_up_folder(setup_dir(settings), SetupOptions())


def _is_outdated(own: Path, saved: Path) -> bool:
    return not own.exists() or not own.stat().st_size or own.stat().st_mtime + 1 < saved.stat().st_mtime


def _write_settings(saved: Path, own: Settings) -> None:
    """Write the backup's settings, with this computer's folders and database."""
    here, old = setup_dir(own), load_settings(saved / SYSTEM_SETTINGS.name, state_dir=saved)
    own_fleet, old_fleet = own.fleet or FleetSettings(), old.fleet or FleetSettings()
    mail = old.mail
    if mail and (saved / MAIL_PASSWORD_FILE).exists():
        replace_file(here / MAIL_PASSWORD_FILE, (saved / MAIL_PASSWORD_FILE).read_bytes(), mode=PRIVATE_MODE)
        mail = replace(mail, password_file=str(here / MAIL_PASSWORD_FILE))
    local = {name: getattr(own.clinic, name) for name in ("database", "setup_dir", "backup_dir")}
    sections = {
        "": {"state_dir": str(own.state_path), "time_zone": old.time_zone},
        "fleet": replace(own_fleet, broker=old_fleet.broker, port=old_fleet.port),
        "clinic": replace(old.clinic, **local),
        "mail": mail,
    }
    text = "".join(
        toml_section(name, {key: value for key, value in values.items() if value is not None})
        for name, values in msgspec.to_builtins(sections).items()
        if values
    )
    replace_file(
        here / SYSTEM_SETTINGS.name, text, mode=_SETTINGS_MODE if own.clinic.database else PUBLIC_MODE
    )
