import ssl
import subprocess
from contextlib import suppress

import pytest

from laughline.host.settings import FleetSettings, Settings
from laughline.link.transport import Account
from tests.support.environment import program


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """An authority made the usual quick way, with no key usage; a broker that it signed; and a stranger."""
    folder = tmp_path_factory.mktemp("certificates")
    signed = ["-CA", "authority.crt", "-CAkey", "authority.key", "-addext", "basicConstraints=CA:FALSE"]
    for name, more in {"authority": [], "stranger": [], "broker": signed}.items():
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        subject = ["-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}"]
        command = [program("openssl"), "req", "-x509", *key, *subject, *more, "-out", f"{name}.crt"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    (folder / "password").write_text("secret")
    return folder


def shake_hands(folder, ca_file, name="broker"):
    files = {"password_file": str(folder / "password"), "ca_file": str(folder / ca_file)}
    account = Account(Settings(fleet=FleetSettings(name, username="home-1", **files)))
    broker = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    broker.load_cert_chain(folder / "broker.crt", folder / "broker.key")
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client, server = account.tls.wrap_bio(down, up, server_hostname=name), broker.wrap_bio(up, down, True)
    for side in (client, server, client):
        with suppress(ssl.SSLWantReadError):
            side.do_handshake()
    return client.getpeercert()["subjectAltName"]


@pytest.mark.parametrize("ca_file", ["authority.crt", "broker.crt"])
def test_ca_file_may_be_the_brokers_certificate_or_its_signers(certificates, ca_file):
    assert shake_hands(certificates, ca_file) == (("DNS", "broker"),)


@pytest.mark.parametrize(("ca_file", "name"), [("stranger.crt", "broker"), ("authority.crt", "elsewhere")])
def test_another_signer_or_another_name_is_refused(certificates, ca_file, name):
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(certificates, ca_file, name)
