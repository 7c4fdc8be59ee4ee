"""Asks the clinic's repository, with apt, which release it offers this device, and downloads that.

The system's own apt never learns of the repository. So the clinic can send no other package, and an
`apt upgrade` by hand cannot take a release without the backup and the test of its health.
"""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

from laughline.data.errors import InputError, LaughlineError
from laughline.device.system.upgrades.choice import RELEASE_KEY
from laughline.host.services import PACKAGE, repository_port, run, write_public
from laughline.host.settings import SYSTEM_SETTINGS, FleetSettings, load_settings

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


class ClinicRepository:
    def __init__(self, fleet: FleetSettings | None, release_key: Path, folder: Path) -> None:
        """Give apt a root of its own in an empty `folder`."""
        if fleet is None or fleet.username is None:
            raise InputError("this device has joined no clinic, so nobody offers it a release")
        # `sync` can write the account, and must not be able to slip an option into apt's source.
        if not re.fullmatch(r"[\w.:-]+", fleet.broker):
            raise InputError(f"{fleet.broker!r} is not the name or address of a clinic")
        host = f"[{fleet.broker}]" if ":" in fleet.broker else fleet.broker
        self._address, self._folder = f"{host}:{repository_port(fleet.port)}", folder
        debian = platform.freedesktop_os_release()["VERSION_CODENAME"]
        source = f"deb [signed-by={release_key}] https://{self._address}/{fleet.username}/{debian} ./\n"
        write_public(folder / "etc/apt/sources.list", source)
        options = {
            "Dir": folder,
            "Dir::State::status": os.devnull,
            "Acquire::Check-Date": "false",  # a Pi's clock may be behind
        }
        if fleet.ca_file:  # apt downloads as a user who cannot read the state folder
            # Only certificates are copied, since `sync` could leave a link there to a secret of root's.
            found = _CERTIFICATE.findall(Path(fleet.ca_file).read_text(errors="replace"))
            write_public(certificate := folder / "clinic.crt", "\n".join(found))
            options["Acquire::https::CaInfo"] = certificate
        write_public(folder / "apt.conf", "".join(f'{key} "{value}";\n' for key, value in options.items()))
        for needed in ("etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists", "var/cache/apt"):
            (folder / needed).mkdir(parents=True)
        folder.chmod(0o755)

    def offered(self) -> str:
        """Return the version of the package that is offered, once the release key vouches for it."""
        self._apt("apt-get", "update", "--error-on=any")
        described = self._apt("apt-cache", "search", "--full", f"^{PACKAGE}$")
        if found := re.search(r"^Version: (\S+)", described, re.MULTILINE):
            return found[1]
        raise LaughlineError(f"the release at {self._address} has no package for this processor")

    def download(self) -> Path:
        (downloads := self._folder / "downloads").mkdir()
        if os.geteuid() == 0:
            shutil.chown(downloads, "_apt")  # or apt would download as root
        self._apt("apt-get", "download", PACKAGE, cwd=downloads)
        (package,) = downloads.iterdir()
        return package

    def _apt(self, *command: str, cwd: Path | None = None) -> str:
        environment = os.environ | {"APT_CONFIG": str(self._folder / "apt.conf"), "LC_ALL": "C"}
        result = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True)
        if result.returncode:
            raise LaughlineError(f"no signed release came from {self._address}: {result.stderr.strip()}")
        return result.stdout


def clinic_repository(folder: Path) -> ClinicRepository:
    return ClinicRepository(load_settings(SYSTEM_SETTINGS).fleet, RELEASE_KEY, folder)


def installed_version() -> str:
    return run("dpkg-query", "--show", "--showformat=${Version}", PACKAGE)


def is_newer(version: str, than: str) -> bool:
    return not subprocess.run(["dpkg", "--compare-versions", version, "gt", than]).returncode
