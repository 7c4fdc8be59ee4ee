"""The real installer under a real systemd, and the aarch64 install under qemu.

Both need root and a network.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.archive import Archive
from tests.support.commands import wait_for
from tests.support.environment import ROOT, missing, program
from tests.support.pilot import running_pilot
from tests.support.rig import FOUR_LAUGHS
from tests.support.servers import free_port
from tests.support.sounds import write_audio

pytestmark = pytest.mark.slow

RELEASE = "trixie"  # the Debian of today's Raspberry Pi OS, with Python 3.13
SOUND_SERVER = """[Service]
RuntimeDirectory=mic
Environment=HOME=/run/mic
ExecStart=pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm \
  -L "module-native-protocol-unix socket=/run/mic/s auth-anonymous=1" \
  -L "module-null-sink sink_name=mic rate=16000 channels=1 format=s16le norewinds=1"
"""


def debian(root, *options):
    if os.geteuid():
        missing("building a Debian system needs root")
    subprocess.run([program("mmdebstrap"), "--quiet", *options, RELEASE, root], check=True)


@pytest.fixture
def booted(tmp_path):
    """A fresh Debian, booted in a container with a virtual microphone. Yields a way to run commands in it."""
    root = tmp_path / "root"
    debian(
        root,
        "--variant=apt",
        "--include=systemd,systemd-sysv,dbus,pulseaudio,pulseaudio-utils,libasound2-plugins",
    )
    (root / "etc/systemd/system/mic.service").write_text(SOUND_SERVER)
    (root / "etc/asound.conf").write_text(
        'pcm.mic { type pulse server "unix:/run/mic/s" device mic.monitor }\n'
    )
    subprocess.run(["git", "clone", "--quiet", ROOT, root / "src"], check=True)
    shared = [
        f"--bind-ro={path}" for path in ("/etc/hosts", "/etc/resolv.conf", "/usr/local/share/ca-certificates")
    ]
    command = [
        program("systemd-nspawn"),
        "-D",
        root,
        "--boot",
        "--register=no",
        "--keep-unit",
        "--capability=CAP_NET_ADMIN",  # or systemd passes over PrivateNetwork
        "--timezone=off",  # or tzdata cannot be installed
        "--console=passive",
        *shared,
    ]
    with subprocess.Popen(command) as container:
        children = Path(f"/proc/{container.pid}/task/{container.pid}/children")

        def inside(script, check=True):
            leader = (children.read_text().split() or ["0"])[-1]
            environment = {
                "PATH": "/usr/local/bin:/usr/sbin:/usr/bin",
                "PIP_CERT": "/etc/ssl/certs/ca-certificates.crt",
            }
            command = [program("nsenter"), "--all", "--root", "--wd", "-t", leader, "sh", "-ec", script]
            result = subprocess.run(command, env=environment, capture_output=True, text=True)
            assert not (check and result.returncode), result.stdout[-3000:] + result.stderr[-3000:]
            return result.stdout.strip()

        try:
            wait_for(
                lambda: inside("systemctl is-system-running", check=False) in ("running", "degraded"), 120
            )
            inside("systemctl start mic")
            yield inside
        finally:
            container.terminate()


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


def test_the_wheel_installs_and_its_demo_runs_on_aarch64(tmp_path):
    root, site = tmp_path / "root", tmp_path / "site"
    debian(root, "--arch=arm64", "--variant=extract", "--include=python3,libstdc++6")
    (root / "lib").symlink_to("usr/lib")  # as a full installation has it
    (root / "proc").mkdir(exist_ok=True)
    core = "Features\t: fp asimd evtstrm crc32 cpuid\n"
    core += "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd08\n"
    (root / "proc/cpuinfo").write_text("".join(f"processor\t: {n}\n{core}\n" for n in range(os.cpu_count())))
    subprocess.run([program("uv"), "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    python = [program("qemu-aarch64-static"), "-cpu", "cortex-a72", "-L", root, root / "usr/bin/python3"]
    target = ["--python-platform", "aarch64-manylinux_2_40", "--python-version", "3.13", "--target", site]
    install = [program("uv"), "pip", "install", "--quiet", "--only-binary=:all:", *target]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)
    assert list(site.glob("onnxruntime/capi/*aarch64*.so"))
    shown = subprocess.check_output([*python, "-m", "laughline", "demo"], cwd=site, text=True)
    assert shown.count("a laugh   counted as a laugh") == shown.count("counted as") == 4
