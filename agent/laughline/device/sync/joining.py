"""Joins a device to a clinic, and takes it out again."""

import time
from pathlib import Path

import msgspec

from laughline.data.errors import InputError
from laughline.data.messages import MOVED_CARD
from laughline.data.records import HOUR_S
from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store.aggregates import device
from laughline.device.store.database import open_store
from laughline.device.store.erasure import shred
from laughline.device.store.machine import adopt, is_moved
from laughline.device.sync.rollouts import take_all_back
from laughline.host.files import FILE_MODE, FOLDER_MODE, replace_file
from laughline.host.settings import (
    ACCOUNT_FILE,
    LINK_FILES,
    LINK_FOLDER,
    FleetSettings,
    Settings,
    with_joined_account,
)
from laughline.link.join_file import JoinFile
from laughline.link.transport import require_device

_FORMER_FILE = "former-account.json"


def join(join_file: JoinFile, settings: Settings, *, keep_data: bool = False) -> Settings:
    """Keep the account in the state folder, and return the settings with it."""
    require_device(settings)
    state_dir = settings.state_path
    old = settings.fleet or _former_account(state_dir)
    is_other_clinic = old is not None and old.clinic_key not in (None, join_file.clinic_key)
    was = old.username if old else None
    is_renamed = was is not None and (was != join_file.username or is_other_clinic)
    if is_renamed and not keep_data and _has_history(settings):
        raise InputError(
            f"this device holds what it heard as {was}{' of another clinic' if is_other_clinic else ''}, and "
            f"would send that as {join_file.username}. For another home, run `laughline erase` first; "
            "for the same home, add --keep-data"
        )
    with open_store(state_dir) as connection:  # which makes the folder a state folder
        if keep_data:
            adopt(connection, state_dir, time.time())
        elif is_moved(device(connection), state_dir):
            raise InputError(MOVED_CARD)
        if is_renamed:
            take_all_back(state_dir)
        (folder := state_dir / LINK_FOLDER).mkdir(exist_ok=True)
        folder.chmod(FOLDER_MODE)
    account = {key: getattr(join_file, key) for key in ("username", "broker", "port", "clinic_key")}
    for name, content in {
        LINK_FILES["password_file"]: join_file.password.encode(),
        LINK_FILES["ca_file"]: join_file.certificate.encode(),
        ACCOUNT_FILE: msgspec.json.encode(account),
    }.items():
        replace_file(folder / name, content, mode=FILE_MODE)
    return with_joined_account(settings)


def _former_account(state_dir: Path) -> FleetSettings | None:
    path = state_dir / _FORMER_FILE
    return msgspec.json.decode(path.read_bytes(), type=FleetSettings) if path.exists() else None


def _has_history(settings: Settings) -> bool:
    """Whether it holds checks, or over an hour of listening.

    A listener starts again as soon as it is erased.
    """
    snapshot = read_snapshot(settings)
    beat = snapshot.heartbeat
    return bool(snapshot.checks) or (
        beat.first_heard is not None and abs(beat.at - beat.first_heard) > HOUR_S
    )


def has_joined(state_dir: Path) -> bool:
    return (state_dir / LINK_FOLDER / ACCOUNT_FILE).exists()


def leave(state_dir: Path) -> None:
    take_all_back(state_dir)
    if has_joined(state_dir):  # it holds no secret, and tells `join` whose data this is
        (state_dir / LINK_FOLDER / ACCOUNT_FILE).replace(state_dir / _FORMER_FILE)
    shred(state_dir / LINK_FOLDER)
