"""The daily e-mail, against a real mail server."""

import ssl
import subprocess
from contextlib import ExitStack

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from laughline.data.errors import LaughlineError
from laughline.host.settings import MailSettings
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.review.mail import RecipientsError, check_mail, send_counts
from tests.support.commands import laughline
from tests.support.environment import ROOT, program
from tests.support.servers import free_port

NURSE, GONE, PASSWORD = "nurse@clinic.example", "gone@clinic.example", "contraseña €9"
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


class Inbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address == GONE:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.append(envelope.rcpt_tos)
        return "250 OK"


@pytest.fixture
def serve():
    """Return a function that starts a server, and gives its inbox and the settings that reach it."""

    def start(host="127.0.0.1", **options):
        server = Controller(inbox := Inbox(), host, port := free_port(), ready_timeout=60, **options)
        server.start()
        servers.callback(server.stop)
        return inbox, {"host": host, "port": port, "sender": "laughline@clinic.example"}

    with ExitStack() as servers:
        yield start


def test_a_refused_recipient_is_named_and_the_others_get_the_mail_once(serve, tmp_path):
    inbox, where = serve()
    with open_clinic(str(tmp_path / "clinic.db")):
        lines = [f"{key} = {value!r}" for key, value in {**where, "to": [NURSE, GONE]}.items()]
    (settings := tmp_path / "s.toml").write_text("\n".join(["state_dir = '.'", "[mail]", *lines]))
    result = laughline("clinic", "mail", "--settings", settings, status=3)
    assert f"refused {GONE} (550 No such user)" in result.stderr
    assert "RestartPreventExitStatus=3" in (ROOT / "systemd/laughline-mail.service").read_text()
    with pytest.raises(RecipientsError, match=GONE):
        send_counts(MailSettings(to=[GONE], **where), "", [])
    with pytest.raises(RecipientsError, match=GONE):
        check_mail(MailSettings(to=[NURSE, GONE], **where))
    check_mail(MailSettings(to=[NURSE], **where))
    assert inbox == [[NURSE]]


@pytest.mark.parametrize("unoffered", ["PLAIN", "LOGIN"])
def test_a_password_may_hold_any_character(serve, tmp_path, unoffered):
    def authenticate(server, session, envelope, mechanism, given):
        return AuthResult(success=tuple(given) == (b"clinic", PASSWORD.encode()), handled=False)

    inbox, where = serve(
        authenticator=authenticate, auth_require_tls=False, auth_exclude_mechanism=[unoffered]
    )
    mail = MailSettings(to=[NURSE], username="clinic", password_file=str(file := tmp_path / "p"), **where)
    file.write_text(f"{PASSWORD}\r\n", encoding="utf-8-sig")
    send_counts(mail, "", [])
    file.write_text("contraseña")
    with pytest.raises(LaughlineError, match="535"):
        send_counts(mail, "", [])
    assert inbox == [[NURSE]]


def test_a_private_authority_is_accepted_once_the_system_trusts_it(serve, tmp_path, monkeypatch):
    signed = ["-CA", "authority.crt", "-CAkey", "authority.key", "-addext", "subjectAltName=IP:127.0.0.2"]
    for name, more in {"authority": [], "mail": signed}.items():
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = [program("openssl"), "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.crt"]
        subprocess.run([*command, *more], cwd=tmp_path, check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(
        tmp_path / "mail.crt", tmp_path / "mail.key"
    )
    inbox, where = serve("127.0.0.2", tls_context=tls, require_starttls=True)
    with pytest.raises(LaughlineError, match="certificate verify failed"):
        send_counts(MailSettings(to=[NURSE], **where), "", [])
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.crt"))
    send_counts(MailSettings(to=[NURSE], **where), "", [])
    assert inbox == [[NURSE]]
