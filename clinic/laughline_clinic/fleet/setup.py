"""`clinic setup`: the broker's files, the key that signs rollouts, the settings and the systemd units.

Running it again keeps every key, login and setting, so it is also how a clinic is upgraded.
"""

import json
import os
import re
import sys
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from laughline.data.errors import InputError, LaughlineError
from laughline.host import services
from laughline.host.files import PRIVATE_MODE, make_state_dir, replace_file
from laughline.host.services import under
from laughline.host.settings import (
    CLINIC_FILE,
    LOOPBACK,
    SYSTEM_SETTINGS,
    FleetSettings,
    Settings,
    load_settings,
)
from laughline_clinic.db.connection import open_clinic, sqlite_file
from laughline_clinic.fleet import logins, repository
from laughline_clinic.fleet.certificate import is_named, make_certificate
from laughline_clinic.fleet.logins import BROKER_FOLDER, COLLECTOR, CONFIGURATION_FILE

SYSTEM_STATE = Path("/var/lib/laughline-clinic")
CERTIFICATE_FILE = Path(BROKER_FOLDER, "broker.crt")
SIGNING_KEY_FILE, PASSWORD_FILE, MAIL_PASSWORD_FILE = "signing.key", "collector-password", "mail-password"
LOGINS_FILE = f"{BROKER_FOLDER}/{logins.PASSWORDS_FILE}"
# What cannot be made again without a visit to every home.
KEY_FILES = (
    SIGNING_KEY_FILE,
    PASSWORD_FILE,
    LOGINS_FILE,
    str(CERTIFICATE_FILE),
    str(CERTIFICATE_FILE.with_suffix(".key")),
)
_SYSTEM_PID_FILE = Path("/run/laughline-broker/pid")
_OWNERS_FILE = Path("/etc/tmpfiles.d/laughline-clinic.conf")
_TEMPLATE_FOLDER = "/etc/mosquitto/laughline"  # where the example configuration keeps its files
PUBLIC_MODE = 0o644
_HOST_NAME = r"([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?"


class SetupOptions(NamedTuple):
    """None keeps what an earlier run chose."""

    host: str | None = None
    port: int | None = None
    database: str | None = None


def set_up_folder(folder: Path, options: SetupOptions) -> Settings:
    """Put a whole clinic in one folder, to be run by hand."""
    folder = folder.resolve()
    # Started by root, Mosquitto would become a user who cannot read the folder.
    extra = ["user root"] if os.geteuid() == 0 else []
    extra.append(f"pid_file {folder / BROKER_FOLDER / 'pid'}")
    return _write_files(Path("/"), folder, folder, options, extra)


def set_up_system(
    options: SetupOptions, *, root: Path = Path("/"), prefix: Path = Path(sys.prefix)
) -> Settings:
    services.require_installable(root, prefix)
    if options.database and sqlite_file(options.database):
        raise InputError(
            f"the services keep an SQLite database in {SYSTEM_STATE / CLINIC_FILE}; "
            "copy yours there, and leave --database out"
        )
    settings = _write_files(
        root, SYSTEM_SETTINGS.parent, SYSTEM_STATE, options, [f"pid_file {_SYSTEM_PID_FILE}"]
    )
    _add_users(root)
    if (database := under(root, SYSTEM_STATE / CLINIC_FILE)).exists():
        owner = database.parent.stat()
        os.chown(database, owner.st_uid, owner.st_gid, follow_symlinks=False)
    for unit in services.TIMED_UNITS:
        services.write_unit(unit, root, prefix)
    services.start_units(list(services.CLINIC_UNITS), root, prefix)
    repository.start_server(settings, root, prefix)
    return settings


def setup_dir(settings: Settings) -> Path:
    if settings.clinic.setup_dir is None:
        raise InputError(
            "no clinic is set up here: run `laughline clinic setup`, or name its --settings file"
        )
    return Path(settings.clinic.setup_dir)


def is_installed(settings: Settings) -> bool:
    """Whether these are the settings of the system's services, and not of a clinic in one folder."""
    return settings.clinic.setup_dir == str(SYSTEM_SETTINGS.parent)


def signing_key(settings: Settings) -> Ed25519PrivateKey:
    path = setup_dir(settings) / SIGNING_KEY_FILE
    try:
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(path.read_text()))
    except PermissionError as error:
        raise LaughlineError(f"{path}: only its owner may add devices or roll out; use sudo") from error
    except ValueError as error:
        raise InputError(f"{path}: damaged; put it back from a backup") from error


def _add_users(root: Path) -> None:
    """Make the services' users, and give them the files that were written."""
    users = (services.templates() / "clinic-sysusers.conf").read_text()
    services.write_public(under(root, services.CLINIC_USERS), users)
    services.run("systemd-sysusers", f"--root={root}", services.CLINIC_USERS.name)
    owners = (services.templates() / "clinic-tmpfiles.conf").read_text()
    services.write_public(under(root, _OWNERS_FILE), owners)
    services.run("systemd-tmpfiles", f"--root={root}", "--create", _OWNERS_FILE.name)


def _write_files(
    root: Path, folder: Path, state_dir: Path, options: SetupOptions, extra: list[str]
) -> Settings:
    """Write what is missing. `folder` and `state_dir` are as the running clinic sees them, inside `root`."""
    logins.mosquitto_program("mosquitto")
    here, settings_file = under(root, folder), under(root, folder / SYSTEM_SETTINGS.name)
    host, port, database = _with_earlier_choices(settings_file, options)
    certificate = here / CERTIFICATE_FILE
    if certificate.exists() and not is_named(certificate.read_bytes(), host):
        raise InputError(
            f"{certificate}: it is not in the name {host}. Without it a new one is made, "
            "and then every device must join again"
        )
    if not database or sqlite_file(database):
        make_state_dir(under(root, state_dir))
    with open_clinic(database or str(under(root, state_dir / CLINIC_FILE))):
        pass  # a database that cannot be reached is found now, and not by the first device
    for each in (here, certificate.parent):
        if not each.is_dir():
            each.mkdir(parents=True)
            each.chmod(0o700 if each == state_dir else 0o755)
    if not certificate.exists():
        public, private = make_certificate(host, LOOPBACK)
        replace_file(certificate.with_suffix(".key"), private, mode=PRIVATE_MODE)
        replace_file(certificate, public, mode=PUBLIC_MODE)
    if not (here / SIGNING_KEY_FILE).exists():
        key = Ed25519PrivateKey.generate().private_bytes_raw().hex()
        replace_file(here / SIGNING_KEY_FILE, key, mode=PRIVATE_MODE)
    _configure_broker(certificate.parent, folder / BROKER_FOLDER, host, port, extra)
    with logins.editing(here) as hashes:
        if not ((here / PASSWORD_FILE).exists() and COLLECTOR in hashes):
            hashes[COLLECTOR] = logins.hashed(password := logins.new_password())
            replace_file(here / PASSWORD_FILE, password, mode=PRIVATE_MODE)
    if not settings_file.exists():
        # The clinic's own public name may not lead back to it from inside its network.
        broker = LOOPBACK if is_named(certificate.read_bytes(), LOOPBACK) else host
        fleet = {"broker": broker, "port": port, "username": COLLECTOR}
        fleet |= {"password_file": str(folder / PASSWORD_FILE), "ca_file": str(folder / CERTIFICATE_FILE)}
        clinic = {"host": host, "setup_dir": str(folder), **({"database": database} if database else {})}
        text = (
            toml_section("", {"state_dir": str(state_dir)})
            + toml_section("fleet", fleet)
            + toml_section("clinic", clinic)
        )
        mode = 0o640 if database else PUBLIC_MODE  # a URL may hold a password
        replace_file(settings_file, text, mode=mode)
    return load_settings(settings_file)


def _with_earlier_choices(settings_file: Path, options: SetupOptions) -> tuple[str, int, str | None]:
    host, port, database = options
    host = host and _checked_host(host)
    if database and (file := sqlite_file(database)):
        database = str(file.resolve())
    if not settings_file.exists():
        if not host:
            raise InputError("give --host: the name or address by which devices reach this computer")
        return host, port or FleetSettings().port, database
    settings = load_settings(settings_file)
    if settings.clinic.host is None or settings.fleet is None:
        raise InputError(f"{settings_file}: these are not a clinic's settings, and a clinic needs its own")
    for key, given, kept in zip(
        SetupOptions._fields,
        (host, port, database),
        (settings.clinic.host, settings.fleet.port, settings.clinic_database),
        strict=True,
    ):
        if given not in (None, kept):
            raise InputError(f"{settings_file} is already there: change `{key}` in it, and run this again")
    return settings.clinic.host, settings.fleet.port, settings.clinic.database


def _checked_host(host: str) -> str:
    host = host.strip().lower().removesuffix(".")
    try:
        return str(ip_address(host))
    except ValueError:
        if not re.fullmatch(_HOST_NAME, host):
            raise InputError(f"{host!r} is not a name such as clinic.example.org, or an address") from None
    return host


def _configure_broker(here: Path, folder: Path, host: str, port: int, extra: list[str]) -> None:
    templates = services.templates() / "mosquitto"
    listener = f"listener {port} {LOOPBACK}" if host in ("localhost", LOOPBACK) else f"listener {port}"
    text = (templates / "laughline.conf").read_text().replace(_TEMPLATE_FOLDER, str(folder))
    lines = ["# `laughline clinic setup` writes this file afresh each time.", *extra]
    lines.append(text.replace("listener 8883", listener))
    replace_file(here / CONFIGURATION_FILE, "\n".join(lines), mode=PUBLIC_MODE)
    replace_file(here / "laughline.acl", (templates / "laughline.acl").read_bytes(), mode=PRIVATE_MODE)


def toml_section(section: str, values: dict[str, object] | dict[str, str]) -> str:
    lines = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())
    return f"\n[{section}]\n{lines}" if section else lines
