"""The real installer under a real systemd, and the packages.

They need root and a network.
"""

import json
import os
import shutil
import subprocess
from importlib.metadata import version

import pytest

from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.archive import Archive
from tests.support.commands import wait_for
from tests.support.containers import Container, bootstrapped, fresh_debian
from tests.support.environment import ROOT, program
from tests.support.pilot import running_pilot
from tests.support.releases import build, free_port_pair, release_key, stand_in_release
from tests.support.rig import FOUR_LAUGHS
from tests.support.servers import free_port
from tests.support.sounds import write_audio

pytestmark = pytest.mark.slow

AARCH64 = b"\xb7\x00"  # in an ELF header


@pytest.fixture
def booted(tmp_path):
    """A fresh Debian, with a clone in /src. Yields a way to run commands in it."""
    root = fresh_debian(tmp_path / "root")
    subprocess.run(["git", "clone", "--quiet", ROOT, root / "src"], check=True)
    with Container(root) as container:
        yield container.run


@pytest.fixture
def pilot(tmp_path):
    with running_pilot(tmp_path) as running:
        yield running


def laughs_at_the_clinic(pilot):
    with open_clinic(pilot.settings.clinic_database) as engine:
        return sum(row.laughs for each in Archive(engine).snapshots("home-1") for row in each.hours)


def test_the_installed_service_hears_sends_is_revived_by_its_watchdog_and_is_removed(booted, pilot, tmp_path):
    def status():
        return json.loads(booted("laughline status --json"))

    def unit(name):
        return booted(f"systemctl show --value -p {name} laughline")

    booted("/src/systemd/install --microphone mic --kiosk")
    assert booted("systemctl is-active laughline laughline-kiosk").split() == ["active", "active"]
    wait_for(lambda: "only zeros" in status()["listener"]["detail"])
    write_audio(tmp_path / "root/laughs.wav", FOUR_LAUGHS)
    booted("paplay -s unix:/run/mic/s -d mic /laughs.wav")
    wait_for(lambda: status()["laughs"] == 4)
    assert booted("stat -c '%a %U' /var/lib/laughline /var/lib/laughline/laughline.db").split("\n") == [
        "2770 laughline",
        "660 laughline",
    ]
    booted("laughline voice enrol Ana /src/agent/laughline/sample/sample.flac --yes")
    pilot.clinic("add-device", "home-1", "--out", tmp_path / "root/home-1.json")
    booted("laughline join /home-1.json")
    wait_for(lambda: laughs_at_the_clinic(pilot) == 4, 120)

    pid = unit("MainPID")
    assert unit("OOMPolicy") == "continue"
    assert booted(f"tail -n +3 /proc/{pid}/net/dev | cut -d: -f1").split()[0] == "lo"
    assert booted(f"readlink /proc/{pid}/ns/net") != booted("readlink /proc/1/ns/net")

    started = int(unit("ActiveEnterTimestampMonotonic"))
    wait_for(lambda: int(unit("WatchdogTimestampMonotonic")) > started + 50e6, 90)
    assert unit("NRestarts") == "0", "a loop that turns must keep the watchdog fed"
    booted(f"laughline mute; kill -STOP {pid}")
    wait_for(lambda: unit("NRestarts") == "1" and unit("ActiveState") == "active", 90)
    assert (status()["state"], status()["laughs"]) == ("muted", 4)

    booted("laughline service remove --purge --yes")
    booted("for f in /opt/laughline /var/lib/laughline /etc/laughline; do test ! -e $f; done; ! id laughline")


def test_an_installed_device_joins_with_one_file_and_its_confined_sync_takes_a_rollout(booted):
    clinic = "--settings /srv/clinic/laughline.toml"
    booted("/src/systemd/install --microphone mic && apt-get install -qy mosquitto")
    booted(f"laughline clinic setup --dir /srv/clinic --host localhost --port {free_port()}")
    booted("systemd-run -u broker mosquitto -c /srv/clinic/broker/mosquitto.conf")
    booted(f"systemd-run -u collector laughline collect {clinic}")
    wait_for(lambda: "collecting from" in booted("journalctl -u collector"), 300)
    booted(f"laughline clinic add-device home-1 --out /root/home-1.json {clinic}")
    booted(f"laughline clinic roll-out --model /src/models/laughline_models/speech --all {clinic}")
    booted("laughline join /root/home-1.json")
    wait_for(lambda: "applied" in booted(f"laughline clinic rollouts {clinic}"), 300)
    assert booted("stat -Lc %U /var/lib/laughline/models/speech/card.json") == "laughline"
    assert "stored a heartbeat" in booted("laughline doctor", check=False)
    booted("laughline leave --yes")
    booted("! systemctl is-active laughline-sync && test ! -e /var/lib/laughline/models/speech")


def test_one_command_starts_a_clinic_whose_broker_follows_its_logins(booted):
    def link():
        return booted("laughline sync --once --state-dir /root/home --settings /dev/null 2>&1", check=False)

    booted(f"/src/systemd/install --clinic --host localhost --port {free_port()}")
    wait_for(lambda: "collecting from" in booted("journalctl -u laughline-collector"), 300)
    wait_for(lambda: "The clinic is at" in booted("journalctl -u laughline-web"), 300)
    booted("laughline clinic add-device home-1 --out /root/home-1.json")
    booted("laughline join /root/home-1.json --state-dir /root/home --settings /dev/null")
    booted("laughline clinic setup")  # as at an upgrade
    wait_for(lambda: "confirmed" in link(), 300)
    booted("systemctl start laughline-mail; systemctl is-active laughline-mail.timer")
    booted("systemctl start laughline-nightly && laughline doctor")
    booted("laughline clinic add-device home-2 --out /root/home-2.json && laughline clinic retire home-1")
    wait_for(lambda: "refused the login" in link(), 120)
    booted("rm /var/lib/laughline-clinic/clinic.db")
    assert "stay as they" in booted("laughline clinic restore /var/backups/laughline-clinic/* --yes")
    assert "refused the login" in link()
    booted("laughline erase --yes --state-dir /root/home --settings /dev/null")
    booted("laughline join /root/home-2.json --state-dir /root/home --settings /dev/null", check=False)
    wait_for(lambda: "confirmed" in link(), 300)
    booted("systemctl start laughline-nightly && laughline doctor")


@pytest.mark.parametrize("debian", ["trixie", "bookworm"])
def test_the_arm64_package_holds_only_arm_code_and_its_demo_runs(tmp_path, debian):
    root = tmp_path / "root"
    options = "--arch=arm64", "--variant=extract", "--include=python3,libstdc++6"
    subprocess.run(["cp", "-a", bootstrapped(debian, *options), root], check=True)
    subprocess.run(["dpkg-deb", "--extract", build(f"laughline/{debian}/arm64", tmp_path), root], check=True)
    libraries = list((root / "opt").rglob("*.so*"))
    assert any(path.match("onnxruntime/capi/*") for path in libraries)
    assert {path.read_bytes()[18:20] for path in libraries} == {AARCH64}

    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")  # as a full installation has it
    (root / "proc").mkdir(exist_ok=True)
    core = "Features\t: fp asimd evtstrm crc32 cpuid\n"
    core += "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd08\n"
    (root / "proc/cpuinfo").write_text("".join(f"processor\t: {n}\n{core}\n" for n in range(os.cpu_count())))
    shutil.copy(program("qemu-aarch64-static"), root / "qemu")
    python = [program("chroot"), root, "/qemu", "-cpu", "cortex-a72", "/opt/laughline/bin/python"]
    shown = subprocess.check_output([*python, "/usr/bin/laughline", "demo"], text=True)
    assert shown.count("a laugh   counted as a laugh") == shown.count("counted as") == 4


def test_the_clinics_package_starts_a_clinic_that_serves_a_release_and_is_removed(booted, tmp_path):
    shutil.copy(build("laughline-clinic/trixie/amd64", tmp_path), tmp_path / "root/clinic.deb")
    with release_key() as sign:
        sign(stand_in_release(tmp_path / "root/release", version("laughline")))
    port = free_port_pair()
    booted("apt-get update -q && apt-get install -qy --no-install-recommends /clinic.deb curl")
    booted(f"laughline clinic setup --host localhost --port {port}")
    wait_for(lambda: "collecting from" in booted("journalctl -u laughline-collector"), 300)
    booted("laughline clinic add-device home-1 --out /root/home-1.json; laughline train --help")
    booted("! laughline clinic release /release --device home-2")
    booted("umask 077; laughline clinic release /release --device home-1")
    fetch = f"curl -s --cacert /etc/laughline/broker/broker.crt https://localhost:{port + 1}"
    wait_for(lambda: "PGP SIGNATURE" in booted(f"{fetch}/home-1/trixie/InRelease", check=False), 60)
    assert "Not Found" in booted(f"{fetch}/home-2/trixie/InRelease")
    booted("systemctl is-active laughline-nightly.timer && systemctl start laughline-nightly")
    assert f"{version('laughline')} to home-1" in booted("laughline doctor")
    booted("systemctl stop laughline-repository")
    assert "laughline-repository.service at" in booted("! laughline doctor")

    started = "systemctl show --value -p InvocationID laughline-collector"
    before = booted(started)
    booted("apt-get install -qy --reinstall /clinic.deb")  # as at an upgrade
    assert booted(started) not in ("", before)
    booted("systemctl is-active laughline-repository")

    booted("rm -r /var/lib/laughline-repository /var/lib/laughline-clinic/clinic.db")
    booted("systemctl restart laughline-collector")
    wait_for(lambda: "database is lost" in booted("journalctl -u laughline-collector"), 120)
    assert "no release" in booted("laughline clinic restore /var/backups/laughline-clinic/* --yes")
    assert "no release" in booted("laughline doctor", check=False)
    booted("apt-get remove -qy laughline-clinic")
    booted("test ! -e /opt/laughline; test -e /var/lib/laughline-clinic/clinic.db")
    assert booted("ls /etc/systemd/system | grep laughline", check=False) == ""
