"""The daily e-mail. It gives counts and a link, and nothing of any patient."""

import smtplib
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path

from laughline.data.errors import LaughlineError
from laughline.data.wording import count, listed
from laughline.host.settings import MailSettings
from laughline.link.transport import read_password, tls_context
from laughline_clinic.review.queue import Queued

_TIMEOUT_S, _TLS_PORT = 60, 465
_OWN_HOSTS = ("localhost", "127.0.0.1", "::1")
_LOGGED_IN, _GO_ON, _FIRST_ERROR = 235, 334, 400  # SMTP's reply codes

Replies = dict[str, tuple[int, bytes]]  # the server's code and words, by recipient


class RecipientsError(LaughlineError):
    """The mail server refused some recipients. Any others have the e-mail, so it is not to be sent again."""


def send_counts(mail: MailSettings, url: str, queued: Sequence[Queued]) -> None:
    """Send the day's counts. It goes on a day with no flag too, so that its absence means something."""
    clinical = sum(flag.clinical for flag in queued)
    counts = f"{count(clinical, 'clinical flag')} and {count(len(queued) - clinical, 'technical flag')}"
    message = EmailMessage()
    message["Subject"] = f"Laughline: {counts}"
    message["From"], message["To"] = mail.sender, ", ".join(mail.to)
    message["Date"], message["Message-ID"] = formatdate(localtime=True), make_msgid(domain="laughline")
    message.set_content(f"Today's queue holds {counts}.\n\n{url}\n")
    with _session(mail) as server:
        refused = server.send_message(message)
    _require_accepted(mail, refused)


def check_mail(mail: MailSettings) -> None:
    """Go through all that sending takes, up to the message itself."""
    with _session(mail) as server:
        code, reply = server.mail(mail.sender)
        if code >= _FIRST_ERROR:
            raise smtplib.SMTPSenderRefused(code, reply, mail.sender)
        replies = {address: server.rcpt(address) for address in mail.to}
    _require_accepted(mail, {address: each for address, each in replies.items() if each[0] >= _FIRST_ERROR})


def _require_accepted(mail: MailSettings, refused: Replies) -> None:
    if refused:
        named = (f"{name} ({code} {text.decode(errors='replace')})" for name, (code, text) in refused.items())
        raise RecipientsError(
            f"the mail server {mail.host}:{mail.port} refused {listed(named)}; correct `to` under [mail]"
        )


@contextmanager
def _session(mail: MailSettings) -> Iterator[smtplib.SMTP]:
    """Connect and log in, with encryption unless the server is on this computer."""
    password = read_password(Path(mail.password_file).expanduser()).strip() if mail.password_file else ""
    try:
        with _connect(mail) as server:
            if mail.port != _TLS_PORT and mail.host not in _OWN_HOSTS:
                server.starttls(context=tls_context())
            server.ehlo_or_helo_if_needed()
            if mail.username:
                _log_in(server, mail.username, password)
            yield server
    except smtplib.SMTPRecipientsRefused as error:
        _require_accepted(mail, error.recipients)
    except (OSError, UnicodeError) as error:
        raise LaughlineError(
            f"the mail server {mail.host}:{mail.port} did not take the e-mail: {error}"
        ) from error


def _connect(mail: MailSettings) -> smtplib.SMTP:
    if mail.port == _TLS_PORT:
        return smtplib.SMTP_SSL(mail.host, mail.port, timeout=_TIMEOUT_S, context=tls_context())
    return smtplib.SMTP(mail.host, mail.port, timeout=_TIMEOUT_S)


def _log_in(server: smtplib.SMTP, name: str, password: str) -> None:
    """Log in. smtplib can encode only ASCII, so anything else is sent here, as UTF-8 (RFC 4616)."""
    if (name + password).isascii():
        server.login(name, password)
        return
    if "PLAIN" in server.esmtp_features.get("auth", "").upper().split():
        method, answers = "PLAIN", [f"\0{name}\0{password}"]
    else:
        method, answers = "LOGIN", [name, password]
    code, reply = server.docmd("AUTH", method)
    for answer in answers:
        if code == _GO_ON:
            code, reply = server.docmd(b64encode(answer.encode()).decode())
    if code != _LOGGED_IN:
        raise smtplib.SMTPAuthenticationError(code, reply)
