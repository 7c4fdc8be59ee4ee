"""A real Debian, booted under systemd in a container, with a virtual microphone."""

import os
import signal
import subprocess
import uuid
from pathlib import Path

import platformdirs

from tests.support.commands import wait_for
from tests.support.environment import missing, program

_SOUND_SERVER = """[Service]
RuntimeDirectory=mic
Environment=HOME=/run/mic
ExecStart=pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm \
  -L "module-native-protocol-unix socket=/run/mic/s auth-anonymous=1" \
  -L "module-null-sink sink_name=mic rate=16000 channels=1 format=s16le norewinds=1"
"""
_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "PIP_CERT": "/etc/ssl/certs/ca-certificates.crt"}


def bootstrapped(debian, *options):
    """Return a root file system, which is built once for each run of the tests."""
    if os.geteuid():
        missing("building a Debian system needs root")
    cache = platformdirs.user_cache_path("laughline-tests", ensure_exists=True)
    root = cache / f"{debian}-{uuid.uuid5(uuid.NAMESPACE_OID, ' '.join(options)).hex[:8]}"
    if not root.exists():
        partial = cache / uuid.uuid4().hex
        subprocess.run([program("mmdebstrap"), "--quiet", *options, debian, partial], check=True)
        partial.rename(root)
    return root


def fresh_debian(root):
    """Make the Debian of today's Raspberry Pi OS, with Python 3.13."""
    needs = "--include=systemd,systemd-sysv,dbus,pulseaudio,pulseaudio-utils,libasound2-plugins"
    subprocess.run(["cp", "-a", bootstrapped("trixie", "--variant=apt", needs), root], check=True)
    (root / "etc/machine-id").write_text(f"{uuid.uuid4().hex}\n")
    (root / "etc/systemd/system/mic.service").write_text(_SOUND_SERVER)
    (root / "etc/asound.conf").write_text(
        'pcm.mic { type pulse server "unix:/run/mic/s" device mic.monitor }\n'
    )
    return root


class Container:
    def __init__(self, root):
        self.root = root

    def __enter__(self):
        self.boot()
        return self

    def __exit__(self, *error):
        self._process.terminate()
        self._process.wait()

    def boot(self):
        shared = "/etc/hosts", "/etc/resolv.conf", "/usr/local/share/ca-certificates"
        options = [
            "--boot",
            "--register=no",
            "--keep-unit",
            "--capability=CAP_NET_ADMIN",  # or systemd passes over PrivateNetwork
            "--timezone=off",  # or tzdata cannot be installed
            "--console=passive",
            *(f"--bind-ro={path}" for path in shared),
        ]
        self._process = subprocess.Popen([program("systemd-nspawn"), "-D", self.root, *options])
        wait_for(lambda: self.run("systemctl is-active basic.target", check=False) == "active", 120)
        self.run("systemctl start mic")

    def cut_power(self):
        """Kill every process at once. Unlike a real cut, it loses nothing that was already written."""
        os.kill(self._leader(), signal.SIGKILL)
        self._process.wait()

    def run(self, script, check=True):
        if (leader := self._leader()) is None:
            assert not check, "the container is not running"
            return ""
        command = [program("nsenter"), "--all", "--root", "--wd", "-t", str(leader), "sh", "-ec", script]
        result = subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True)
        assert not (check and result.returncode), result.stdout[-3000:] + result.stderr[-3000:]
        return result.stdout.strip()

    def _leader(self):
        children = Path(f"/proc/{self._process.pid}/task/{self._process.pid}/children").read_text().split()
        return int(children[-1]) if children else None
