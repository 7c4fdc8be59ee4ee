"""The clinic's apt repository: signed releases, and links that say which one each device is offered.

releases/VERSION/DEBIAN/    what packaging/sign wrote. The clinic holds no key that could change it
devices/NAME                a link to the release for one device
all                         a link to the release for the others
"""

import hashlib
import re
import shutil
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, select

from laughline.data.errors import InputError
from laughline.host import services
from laughline.host.settings import LOOPBACK, Settings
from laughline_clinic.db.schema import audit
from laughline_clinic.fleet.versions import is_ahead, own_version

FOLDER = Path("/var/lib/laughline-repository")
SERVER_SETTINGS = "repository.conf"
RELEASED = "released"  # in the log
OFFER_AGAIN = "a backup holds no release, so offer the present one again with `laughline clinic release`"
_ADVICE = "give the whole folder that packaging/build wrote and packaging/sign signed"


def offer(release: Path, devices: Collection[str] | None, folder: Path) -> str:
    """Offer a release to some devices, or with None to all, and return its version."""
    version = _version(release)
    if is_ahead(version):
        raise InputError(f"{version} is later than this clinic's {own_version()}; upgrade the clinic first")
    releases, links = folder / "releases", folder / "devices"
    for each in (releases, links):
        each.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        (copy := Path(scratch, "release")).mkdir()
        for signed in release.glob("*/InRelease"):
            _copy_checked(signed.parent, copy / signed.parent.name)
        if (releases / version).exists():
            (releases / version).rename(Path(scratch, "replaced"))
        copy.rename(releases / version)
    if devices is None:
        for link in links.iterdir():
            link.unlink()
    for link in [folder / "all"] if devices is None else [links / name for name in devices]:
        link.unlink(missing_ok=True)
        link.symlink_to(releases / version)
    for each in releases.iterdir():
        if each.name not in offers(folder).values():
            shutil.rmtree(each)
    return version


def offers(folder: Path) -> dict[str | None, str]:
    """Return the version that each named device is offered, and under None, the one for the others."""
    links: dict[str | None, Path] = {link.name: link for link in sorted(folder.glob("devices/*"))}
    links[None] = folder / "all"
    return {name: link.resolve().name for name, link in links.items() if link.exists()}


def is_lost(connection: Connection) -> bool:
    """Whether the clinic has offered a release, and this computer has none."""
    return not offers(FOLDER) and bool(connection.scalar(select(audit.c.id).filter_by(action=RELEASED)))


def write_server_settings(host: str | None, broker_port: int, folder: Path) -> None:
    port = services.repository_port(broker_port)
    address = f"{LOOPBACK}:{port}" if host in ("localhost", LOOPBACK) else port
    text = (services.templates() / SERVER_SETTINGS).read_text()
    services.write_public(
        folder / SERVER_SETTINGS,
        text.replace("Listen 8884", f"Listen {address}").replace(str(FOLDER), str(folder)),
    )


def start_server(settings: Settings, root: Path, prefix: Path) -> None:
    """Start the server afresh, with the present port and certificate, if there is a release to serve."""
    if settings.fleet is not None and offers(folder := services.under(root, FOLDER)):
        write_server_settings(settings.clinic.host, settings.fleet.port, folder)
        services.start_units([services.REPOSITORY_UNIT], root, prefix)


def _version(release: Path) -> str:
    signed = "\n".join(path.read_text(errors="replace") for path in release.glob("*/InRelease"))
    versions = set(re.findall(r"^Version: (\d[\w.]*)$", signed, re.MULTILINE))
    if len(versions) != 1:
        raise InputError(f"{release}: this is not one signed release; {_ADVICE}")
    return str(versions.pop())


def _copy_checked(source: Path, target: Path) -> None:
    """Copy one Debian's packages. A file that was cut short is found here, and not in every home."""
    target.mkdir()
    for name in ("InRelease", "Packages"):
        shutil.copyfile(source / name, target / name)
    index = (target / "Packages").read_text(errors="replace")
    _require_hash_in((target / "InRelease").read_text(errors="replace"), target / "Packages", source)
    for name in re.findall(r"^Filename: \./([^/\s]+)$", index, re.MULTILINE):
        _require_hash_in(index, shutil.copyfile(source / name, target / name), source)


def _require_hash_in(listing: str, path: Path, source: Path) -> None:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() not in listing:
            raise InputError(f"{source / path.name}: damaged, or changed since it was signed; {_ADVICE}")
