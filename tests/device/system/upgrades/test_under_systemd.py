"""A device of release 0.2.0 moves to the package, and meets a good release, bad ones and power cuts.

These need root and a network. The clinic runs outside the container.
"""

import json
import shutil
import subprocess
from importlib.metadata import version

import pytest

from laughline_clinic.db.connection import open_clinic
from laughline_clinic.fleet import repository, versions
from laughline_clinic.register.archive import Archive
from tests.support.commands import wait_for
from tests.support.containers import Container, fresh_debian
from tests.support.environment import ROOT
from tests.support.pilot import running_pilot
from tests.support.releases import build, empty_package, free_port_pair, pack, release_key, serving
from tests.support.rig import FOUR_LAUGHS
from tests.support.sounds import write_audio

pytestmark = pytest.mark.slow

THIS = version("laughline")
LIMIT_S = 900
NEW_FORMAT = "MIGRATIONS += (({!r},),)\nFORMAT_VERSION = len(MIGRATIONS)\n"
SCHEMA, KIOSK, MAIN = "device/store/schema.py", "cli/kiosk.py", "cli/main.py"
INSTALLATION = "device/system/installation.py"
NEW_UNIT = """
_install = install
def install(*units, **options):
    _install(*units, **options)
    write_public(UNITS_FOLDER / "laughline-later.service", "[Service]\\nExecStart=sleep 1d\\n")
    run("systemctl", "start", "laughline-later")
"""
KEEP_CHECKING = """
import time
from laughline.device.listener.control import SYSTEM_STATE as state, ask
from laughline.device.store.people import record_consent
person = record_consent(state, "Eva", "checks", now=time.time())
check = ask(state, "check_start", pseudonym=person.pseudonym, medication="1_to_3h")
while ask(state, "check_look", id=check["id"])["stage"] != "stopped":
    time.sleep(1)
"""


class Home(Container):
    def status(self):
        return json.loads(self.run("laughline status --json"))

    def version(self):
        """Return the version, on which the program and dpkg must agree."""
        found = self.run("laughline --version").split()[-1]
        assert (
            self.run("dpkg-query -Wf '${Version} ${db:Status-Status}' laughline")
            == f"{found}+deb13 installed"
        )
        assert self.run("dpkg --audit; dpkg --verify laughline; find /opt -name '*.dpkg-*'") == ""
        return found

    def format(self):
        header = (self.root / "var/lib/laughline/laughline.db").read_bytes()[:100]
        return int.from_bytes(header[60:64])

    def attempts(self):
        history = json.loads((self.root / "var/lib/laughline-upgrade/history.json").read_text())
        return [(each["version"].removesuffix("+deb13"), each["outcome"]) for each in history["attempts"]]

    def start_night(self):
        self.run("systemctl start --no-block laughline-upgrade")

    def wait_until_morning(self):
        wait_for(lambda: "upgrade" not in self.run("sleep 1; systemctl list-jobs"), LIMIT_S)
        print(self.run("journalctl -b -u laughline-upgrade -u laughline-finish-upgrade"))
        assert self.run("systemctl show --value -p Result laughline-upgrade") == "success"
        leftovers = "var/lib/laughline/before-upgrade", "var/lib/laughline-upgrade/work"
        assert not any((self.root / path).exists() for path in leftovers)

    def assert_works_with_its_data(self):
        units = "laughline laughline-kiosk laughline-sync laughline-network"
        assert self.run(f"systemctl is-active {units}").split() == ["active"] * 4
        assert self.status()["laughs"] == self.laughs
        assert "Ana" in self.run("laughline voice list")
        assert "retention_days = 400" in self.run("cat /etc/laughline/laughline.toml")
        assert self.run("find /var/lib/laughline ! -group laughline") == ""


class Clinic:
    def __init__(self, folder, pilot, served, sign):
        self.folder, self.pilot, self.served, self.sign = folder, pilot, served, sign
        self.package = build("laughline/trixie/amd64", folder / THIS)
        self.offer(sign(folder / THIS), None)

    def offer(self, release, devices):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(versions, "own_version", lambda: "99")
            repository.offer(release, devices, self.served)

    def release(self, number, added_code):
        """Offer the device this release's package under a later number, with code added to some modules."""
        subprocess.run(["dpkg-deb", "--raw-extract", self.package, tree := self.folder / "tree"], check=True)
        (information,) = tree.glob("opt/laughline/lib/*/site-packages/laughline-*.dist-info")
        for path in (tree / "DEBIAN/control", information / "METADATA"):
            path.write_text(path.read_text().replace(f"Version: {THIS}", f"Version: {number}"))
        information.rename(information.with_name(f"laughline-{number}.dist-info"))
        for module, code in added_code.items():
            path = information.with_name("laughline") / module
            path.write_text(path.read_text() + code)
            next(path.parent.glob(f"__pycache__/{path.stem}.*")).unlink()
        pack(tree, self.folder / number / f"trixie/laughline_{number}+deb13_amd64.deb")
        shutil.rmtree(tree)
        self.offer(self.sign(self.folder / number), ["home-1"])

    def heartbeat(self):
        with open_clinic(self.pilot.settings.clinic_database) as engine:
            return Archive(engine).heartbeat("home-1")


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("clinic"), free_port_pair()
    with running_pilot(folder, port=port) as pilot, release_key() as sign:
        keys = [(folder / "clinic/broker" / name).read_bytes() for name in ("broker.crt", "broker.key")]
        with serving(port, *keys) as served:
            yield Clinic(folder, pilot, served, sign)


def wait_until_unpacking(home):
    wait_for(lambda: any(home.root.glob("opt/laughline/lib/*/site-packages/laughline/*.dpkg-new")), LIMIT_S)


@pytest.fixture(scope="module")
def moved(tmp_path_factory, clinic):
    """Return a switched-off device that 6f8e577 installed, and that has moved to the package."""
    root = fresh_debian(tmp_path_factory.mktemp("moved") / "root")
    subprocess.run(["git", "clone", "--quiet", ROOT, root / "src"], check=True)
    subprocess.run(["git", "-C", root / "src", "checkout", "--quiet", "6f8e577"], check=True)
    write_audio(root / "laughs.wav", FOUR_LAUGHS)
    clinic.pilot.clinic("add-device", "home-1", "--out", root / "home-1.json")
    shutil.copy(clinic.package, root / "laughline.deb")
    shutil.copy(clinic.folder / THIS / "release-key.asc", root)
    with Home(root) as home:
        home.run("/src/systemd/install --microphone mic --kiosk")
        home.run("sed -i 's/^# retention_days.*/retention_days = 400/' /etc/laughline/laughline.toml")
        wait_for(lambda: "only zeros" in home.status()["listener"]["detail"], 120)
        home.run("paplay -s unix:/run/mic/s -d mic /laughs.wav")
        home.run("laughline voice enrol Ana /src/agent/laughline/sample/sample.flac --yes")
        home.run("laughline consent record Luis; laughline join /home-1.json")
        home.laughs = home.status()["laughs"]
        assert home.laughs > 0
        assert (home.format(), clinic.heartbeat().version) == (2, "0.1.0")

        home.run("systemd-run apt-get install -qy --no-install-recommends /laughline.deb")
        wait_until_unpacking(home)
        home.cut_power()
        home.boot()
        home.run("dpkg --configure -a || true; apt-get install -qy --no-install-recommends /laughline.deb")
        home.run("! laughline service upgrade; ! command -v unattended-upgrade")
        home.run("laughline service install --upgrades /release-key.asc")
    return home


@pytest.fixture
def home(moved, tmp_path):
    subprocess.run(["cp", "-a", moved.root, tmp_path / "root"], check=True)
    with Home(tmp_path / "root") as home:
        home.laughs = moved.laughs
        wait_for(lambda: home.run("systemctl is-active laughline", check=False) == "active", 120)
        yield home


def test_the_move_to_the_package_keeps_the_data_the_settings_and_the_clinic(home, clinic):
    assert (home.version(), home.format()) == (THIS, 3)
    home.assert_works_with_its_data()
    wait_for(lambda: clinic.heartbeat().version == THIS, 120)
    assert "the clinic offers" in home.run("umask 077; laughline service upgrade --check")
    assert home.run("ls /opt; systemctl is-active laughline-upgrade.timer").split() == ["laughline", "active"]
    assert home.run("dpkg-query -Wf '${Recommends}' laughline") == "network-manager, polkitd"
    shutil.copy(ROOT / "systemd/install", home.root)
    assert "upgrade it with apt" in home.run("/install 2>&1", check=False)


def offer_security_update(home):
    """Install a package, and add a source that is labelled as Debian's security archive, with its fix."""
    empty_package("flawed", "1", home.root)
    folder = empty_package("flawed", "2", home.root / "security").parent
    labels = "Origin=Debian", "Label=Debian-Security", "Codename=trixie-security"
    options = " ".join(f"-o APT::FTPArchive::Release::{label}" for label in labels)
    for index, command in {"Packages": "packages", "Release": f"{options} release"}.items():
        (folder / index).write_bytes(
            subprocess.check_output(f"apt-ftparchive {command} .".split(), cwd=folder)
        )
    (home.root / "etc/apt/sources.list.d/fix.list").write_text("deb [trusted=yes] file:/security ./\n")
    home.run("dpkg --install /flawed_1_all.deb")


def test_a_good_release_and_a_security_update_wait_for_a_check_and_then_stay(home, clinic):
    clinic.release("90.0.1", {SCHEMA: NEW_FORMAT.format("CREATE TABLE later (x)")})
    offer_security_update(home)
    (home.root / "check.py").write_text(KEEP_CHECKING)
    home.run("systemd-run -u check --uid laughline /opt/laughline/bin/python /check.py")
    wait_for(lambda: home.status()["listener"]["is_checking"], 120)
    home.start_night()
    wait_for(lambda: "waiting for a check" in home.run("sleep 1; journalctl -u laughline-upgrade"), LIMIT_S)
    assert (home.version(), home.run("dpkg-query -Wf '${Version}' flawed")) == (THIS, "1")
    home.run("systemctl is-active check; systemctl stop check")

    home.wait_until_morning()
    assert (home.version(), home.format(), home.attempts()) == ("90.0.1", 4, [("90.0.1", "installed")])
    assert home.run("dpkg-query -Wf '${Version}' flawed") == "2"
    home.assert_works_with_its_data()
    assert clinic.heartbeat().version == "90.0.1"


def test_bad_releases_are_undone_once_and_a_withdrawal_and_a_mute_made_meanwhile_stand(home, clinic):
    bad = {SCHEMA: NEW_FORMAT.format("DELETE FROM hours"), KIOSK: "raise SystemExit(1)\n"}
    clinic.release("90.1.0", bad | {INSTALLATION: NEW_UNIT})
    home.start_night()
    wait_for(lambda: home.format() == 4, LIMIT_S)
    assert home.status()["laughs"] == 0
    home.run("laughline mute; laughline consent withdraw Luis --yes")
    wait_for(lambda: home.run("systemctl is-active laughline-later", check=False) == "active", 120)
    home.wait_until_morning()
    home.run("test ! -e /etc/systemd/system/laughline-later.service && ! systemctl is-active laughline-later")
    assert (home.version(), home.format(), home.status()["state"]) == (THIS, 3, "muted")
    home.assert_works_with_its_data()
    assert home.run("grep -rl Luis /var/lib/laughline*", check=False) == ""
    assert "90.1.0+deb13 was undone" in home.run("laughline doctor", check=False)
    assert "upgrade_undone" in clinic.heartbeat().faults

    home.start_night()
    home.wait_until_morning()
    assert home.attempts() == [("90.1.0", "failed")]

    clinic.release("90.1.1", {MAIN: "raise SystemExit(1)\n"})  # no command of it runs at all
    home.start_night()
    home.wait_until_morning()
    assert (home.version(), home.attempts()) == (THIS, [("90.1.0", "failed"), ("90.1.1", "failed")])
    home.assert_works_with_its_data()


def test_a_return_comes_to_an_end_though_the_listener_starts_in_neither_release(home, clinic):
    clinic.release("90.3.0", {})
    (folder := home.root / "etc/systemd/system/laughline.service.d").mkdir()
    (folder / "broken.conf").write_text("[Service]\nExecStartPre=false\nRestart=no\n")
    home.run("systemctl daemon-reload")
    home.start_night()
    wait_until_unpacking(home)
    home.cut_power()
    home.boot()
    home.wait_until_morning()
    assert (home.version(), home.attempts()) == (THIS, [("90.3.0", "interrupted")])
    assert home.run("systemctl is-active laughline-sync") == "active"


def test_after_a_power_cut_the_earlier_release_returns_and_the_next_night_succeeds(home, clinic):
    def wait_until_migrated(home):
        wait_for(lambda: home.format() == 4, LIMIT_S)

    clinic.release("90.2.0", {SCHEMA: NEW_FORMAT.format("CREATE TABLE later (x)")})
    for wait in (wait_until_unpacking, wait_until_migrated):
        home.start_night()
        wait(home)
        home.cut_power()
        home.boot()
        home.wait_until_morning()
        assert (home.version(), home.format()) == (THIS, 3)
        home.assert_works_with_its_data()
    home.start_night()
    home.wait_until_morning()
    assert [outcome for _, outcome in home.attempts()] == ["interrupted", "interrupted", "installed"]
    assert home.version() == "90.2.0"
    home.assert_works_with_its_data()
