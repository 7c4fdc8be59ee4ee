"""The technician's choice, at the device, to have it take upgrades that one key has signed."""

from pathlib import Path

from laughline.data.errors import InputError, LaughlineError
from laughline.host import services
from laughline.host.services import PREFIX, UNITS_FOLDER, under

RELEASE_KEY = Path("/etc/laughline/release-key.asc")
TIMER, NIGHTLY = "laughline-upgrade.timer", "laughline-upgrade.service"
_APT_SETTINGS = Path("/etc/apt/apt.conf.d/52laughline")
_TOOLS = ("unattended-upgrades", "dpkg-repack")  # not the package's needs: the first turns itself on


def accept(key_file: Path, root: Path) -> None:
    if not services.is_packaged(root, PREFIX):
        raise LaughlineError("--upgrades needs Laughline's Debian package; see docs/install.md")
    key = key_file.read_text("utf-8-sig", errors="replace")
    if "-----BEGIN PGP PUBLIC KEY BLOCK-----" not in key or "PRIVATE KEY" in key:
        raise InputError(f"{key_file}: not a public key; give the release-key.asc of a signed release")
    if services.is_live(root):
        services.apt("update")
        services.apt("install", *_TOOLS)
    services.write_public(under(root, RELEASE_KEY), key)
    write_files(root)


def is_accepted(root: Path = Path("/")) -> bool:
    return under(root, UNITS_FOLDER / TIMER).exists()


def write_files(root: Path) -> None:
    services.write_public(under(root, _APT_SETTINGS), (services.templates() / _APT_SETTINGS.name).read_text())
    services.write_unit(NIGHTLY, root, PREFIX)
    services.start_units([TIMER], root, PREFIX)


def decline(root: Path) -> None:
    if is_accepted(root):
        services.remove_units([TIMER, NIGHTLY], root)
    for path in (RELEASE_KEY, _APT_SETTINGS):
        under(root, path).unlink(missing_ok=True)
