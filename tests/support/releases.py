"""Builds, signs and serves releases, with the real dpkg-deb, gpg and Apache."""

import os
import platform
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from laughline_clinic.fleet import repository
from tests.support.commands import wait_for
from tests.support.environment import ROOT, program
from tests.support.servers import free_port


def build(target, out):
    return Path(subprocess.check_output([ROOT / "packaging/build", "--out", out, target], text=True).strip())


def pack(tree, package):
    package.parent.mkdir(parents=True, exist_ok=True)
    command = [program("dpkg-deb"), "--root-owner-group", "-Zzstd", "-z1", "--build", tree, package]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return package


def empty_package(name, version, folder):
    with TemporaryDirectory() as tree:
        (control := Path(tree, "DEBIAN")).mkdir(0o755)
        fields = f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: x\nDescription: x\n"
        (control / "control").write_text(fields)
        Path(tree).chmod(0o755)
        return pack(tree, folder / f"{name}_{version}_all.deb")


def stand_in_release(folder, version):
    """Write a release of empty packages, for Debian 13 and for this computer's system."""
    for debian in {"trixie", platform.freedesktop_os_release()["VERSION_CODENAME"]}:
        empty_package("laughline", f"{version}+deb13", folder / debian)
    return folder


@contextmanager
def release_key():
    """Make a key as docs/fleet.md says, and yield a function that signs a release with it."""
    program("apt-ftparchive")
    with TemporaryDirectory() as home:  # a short path, for the agent's socket
        options = {"env": os.environ | {"GNUPGHOME": home}, "check": True, "capture_output": True}
        make = "--batch", "--passphrase=", "--quick-generate-key", "Releases", "ed25519", "sign", "never"
        subprocess.run([program("gpg"), *make], **options)

        def sign(release):
            subprocess.run([ROOT / "packaging/sign", "Releases", release], **options)
            return release

        try:
            yield sign
        finally:
            subprocess.run(["gpgconf", "--kill", "gpg-agent"], **options)


def free_port_pair():
    """Return a port for a broker, with the next one free for its repository."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", (port := free_port()) + 1)):
            return port


@contextmanager
def serving(broker_port, certificate, key):
    """Run the repository's server, as its unit does, and yield the repository's folder."""
    with TemporaryDirectory() as scratch:  # Apache will not serve as root, so others must be able to read it
        home = Path(scratch)
        home.chmod(0o777)
        (home / "broker.crt").write_bytes(certificate)
        (home / "broker.key").write_bytes(key)
        repository.write_server_settings("127.0.0.1", broker_port, folder := home / "repository")
        command = [program("apache2"), "-DFOREGROUND", "-f", folder / repository.SERVER_SETTINGS]
        environment = {"RUNTIME_DIRECTORY": scratch, "CREDENTIALS_DIRECTORY": scratch}
        user = {} if os.geteuid() else {"user": "nobody"}
        # A session of its own, since Apache ends its whole process group.
        with subprocess.Popen(command, env=environment, start_new_session=True, **user) as server:
            try:
                wait_for(lambda: (home / "pid").exists())
                yield folder
            finally:
                server.terminate()
