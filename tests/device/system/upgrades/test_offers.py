"""From the signing of a release to a device's download of it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from msgspec.structs import replace

from laughline.data.errors import InputError, LaughlineError
from laughline.device.system.upgrades.offers import ClinicRepository, is_newer
from laughline.host.settings import FleetSettings
from laughline_clinic.fleet.certificate import make_certificate
from laughline_clinic.fleet.repository import offer, offers
from tests.support.releases import free_port_pair, release_key, serving, stand_in_release


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases")
    with release_key() as sign:
        for version in ("0.2.1", "0.2.2", "99.0.0"):
            sign(stand_in_release(folder / version, version))
    with release_key() as sign:
        sign(stand_in_release(folder / "forged", "0.2.3"))
    return folder


class Fleet:
    def __init__(self, folder, settings, scratch):
        self.folder, self.settings, self.scratch = folder, settings, scratch

    def seen_by(self, name, **changes):
        shutil.rmtree(apt := self.scratch / "apt", ignore_errors=True)
        return ClinicRepository(
            replace(self.settings, username=name, **changes), self.scratch / "key.asc", apt
        )


@pytest.fixture
def fleet(releases, tmp_path):
    port, (certificate, key) = free_port_pair(), make_certificate("127.0.0.1")
    (tmp_path / "broker.crt").write_bytes(certificate)
    settings = FleetSettings(broker="127.0.0.1", port=port, ca_file=str(tmp_path / "broker.crt"))
    with serving(port, certificate, key) as folder, TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # for apt's own user
        shutil.copy(releases / "0.2.1/release-key.asc", Path(scratch, "key.asc"))
        yield Fleet(folder, settings, Path(scratch))


def test_a_release_goes_to_one_device_first_and_then_to_all(fleet, releases):
    def offered():
        return [fleet.seen_by(name).offered() for name in ("home-1", "home-2")]

    offer(releases / "0.2.1", None, fleet.folder)
    offer(releases / "0.2.2", ["home-1"], fleet.folder)
    assert offered() == ["0.2.2+deb13", "0.2.1+deb13"]
    assert offers(fleet.folder) == {None: "0.2.1", "home-1": "0.2.2"}
    offer(releases / "0.2.1", None, fleet.folder)
    assert offered() == ["0.2.1+deb13", "0.2.1+deb13"]
    offer(releases / "0.2.2", None, fleet.folder)
    assert [path.name for path in (fleet.folder / "releases").iterdir()] == ["0.2.2"]
    assert (device := fleet.seen_by("added-later")).offered() == "0.2.2+deb13"
    assert device.download().read_bytes() == next(releases.glob("0.2.2/trixie/*.deb")).read_bytes()


def test_a_device_takes_nothing_that_its_release_key_did_not_sign(fleet, releases):
    offer(releases / "forged", None, fleet.folder)
    with pytest.raises(LaughlineError, match="not signed"):
        fleet.seen_by("home-1").offered()

    offer(releases / "0.2.1", None, fleet.folder)
    for package in fleet.folder.glob("all/*/*.deb"):
        package.write_bytes(package.read_bytes()[::-1])
    (device := fleet.seen_by("home-1")).offered()
    with pytest.raises(LaughlineError, match="Hash Sum mismatch"):
        device.download()


def test_a_device_asks_only_the_clinic_whose_certificate_it_has(fleet, releases, tmp_path):
    offer(releases / "0.2.1", None, fleet.folder)
    (other := tmp_path / "other.crt").write_bytes(make_certificate("127.0.0.1")[0])
    with pytest.raises(LaughlineError, match=r"(?i)certificate"):
        fleet.seen_by("home-1", ca_file=str(other)).offered()
    with pytest.raises(InputError, match="not the name or address"):
        fleet.seen_by("home-1", broker="127.0.0.1/ ./\ndeb [trusted=yes] https://127.0.0.1")


def test_apt_gets_a_public_copy_of_the_certificate_and_of_nothing_else(fleet, tmp_path):
    certificate, key = make_certificate("127.0.0.1")
    (both := tmp_path / "both.pem").write_bytes(key + certificate)
    fleet.seen_by("home-1", ca_file=str(both))
    assert (fleet.scratch / "apt/clinic.crt").read_bytes() == certificate.strip()


def test_the_clinic_refuses_a_release_that_is_unsigned_cut_short_or_ahead_of_it(releases, tmp_path):
    with pytest.raises(InputError, match="not one signed release"):
        offer(stand_in_release(tmp_path / "unsigned", "0.2.1"), None, tmp_path / "repository")
    with pytest.raises(InputError, match="upgrade the clinic first"):
        offer(releases / "99.0.0", None, tmp_path / "repository")
    package = next(shutil.copytree(releases / "0.2.1", tmp_path / "stick").glob("*/*.deb"))
    package.write_bytes(package.read_bytes()[:-1])
    with pytest.raises(InputError, match="damaged"):
        offer(tmp_path / "stick", None, tmp_path / "repository")
    assert not (tmp_path / "repository/all").exists()


def test_only_a_later_version_is_new():
    assert is_newer("0.10.0+deb13", "0.9.0+deb13")
    assert not is_newer("0.3.0+deb13", "0.3.0+deb13")
    assert not is_newer("0.2.9+deb13", "0.3.0+deb13")
