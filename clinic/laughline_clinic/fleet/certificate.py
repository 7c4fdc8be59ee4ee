"""The broker's certificate. It is signed by itself, and each device is given a copy to trust."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import NameOID

_FIRST_DAY = datetime(1970, 1, 1, tzinfo=UTC)  # a device whose clock was never set must still connect
_LIFE = timedelta(days=20 * 365)  # a new one means a visit to every home


def make_certificate(*hosts: str) -> tuple[bytes, bytes]:
    """Return the certificate and its key, as PEM."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Laughline clinic")])
    life = _FIRST_DAY, datetime.now(UTC) + _LIFE
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *life)
        .add_extension(x509.SubjectAlternativeName(map(_general_name, dict.fromkeys(hosts))), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return certificate.public_bytes(Encoding.PEM), private


def is_named(certificate: bytes, host: str) -> bool:
    with suppress(ValueError, x509.ExtensionNotFound):
        extensions = x509.load_pem_x509_certificate(certificate).extensions
        return _general_name(host) in extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return False


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)
