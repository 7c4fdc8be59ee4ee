"""Gives a device its login and its file, and takes the login away."""

from pathlib import Path

import msgspec
from sqlalchemy import Connection

from laughline.data.errors import InputError
from laughline.data.messages import is_device_name
from laughline.host.files import PRIVATE_MODE, replace_file
from laughline.host.settings import FleetSettings, Settings
from laughline.link.join_file import JoinFile, read_join_file
from laughline.link.signatures import public_key
from laughline_clinic.fleet import logins, rollouts
from laughline_clinic.fleet.setup import CERTIFICATE_FILE, setup_dir, signing_key


def give_login(connection: Connection, settings: Settings, name: str, out: Path, *, again: bool) -> None:
    """Make a login and its join file. With `again`, it takes the place of the device's earlier one."""
    if not is_device_name(name) or name.lower() == logins.COLLECTOR:
        raise InputError(
            f"{name!r} cannot be a device's name: use up to 64 letters, digits and . _ -, as in home-017"
        )
    key, folder = signing_key(settings), setup_dir(settings)
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{out}: give a file, in a folder that exists")
    if out.exists() and not _is_file_of(out, name):
        raise InputError(f"{out}: this file is already there; give --out another name")
    with logins.editing(folder) as hashes:
        if twin := next((each for each in hashes if each != name and each.lower() == name.lower()), None):
            raise InputError(
                f"there is already a device {twin}; choose a name that differs by more than case"
            )
        if name in hashes and not again:
            raise InputError(
                f"{name} already has a login. Give each device a name of its own; "
                "if this is the same device, --again replaces its login"
            )
        join_file = JoinFile(
            username=name,
            broker=settings.clinic.host or "",
            port=(settings.fleet or FleetSettings()).port,
            password=logins.new_password(),
            certificate=(folder / CERTIFICATE_FILE).read_text(),
            clinic_key=public_key(key),
        )
        hashes[name] = logins.hashed(join_file.password)
        rollouts.admit(connection, key, name)
        replace_file(out, msgspec.json.format(msgspec.json.encode(join_file)) + b"\n", mode=PRIVATE_MODE)


def revoke_login(connection: Connection, settings: Settings, name: str) -> bool:
    """Revoke a login, and return whether the broker of `clinic setup` had it."""
    if settings.clinic.setup_dir is None or name == logins.COLLECTOR:
        return False
    signing_key(settings)  # whoever may read it may change the logins
    rollouts.dismiss(connection, name)
    with logins.editing(setup_dir(settings)) as hashes:
        return hashes.pop(name, None) is not None


def _is_file_of(path: Path, name: str) -> bool:
    try:
        return read_join_file(path).username == name
    except InputError:
        return False
