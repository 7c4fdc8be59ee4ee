"""The daily e-mail. It gives counts and a link, and nothing of any patient."""

import smtplib
import ssl
from collections.abc import Sequence
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path

from laughline.data.errors import LaughlineError
from laughline.data.wording import count
from laughline.host.settings import MailSettings
from laughline_clinic.review.queue import Queued

_TIMEOUT_S, _TLS_PORT = 60, 465
_OWN_HOSTS = ("localhost", "127.0.0.1", "::1")


def send_counts(mail: MailSettings, url: str, queued: Sequence[Queued]) -> None:
    """Send the day's counts. It goes on a day with no flag too, so that its absence means something."""
    clinical = sum(flag.clinical for flag in queued)
    counts = f"{count(clinical, 'clinical flag')} and {count(len(queued) - clinical, 'technical flag')}"
    message = EmailMessage()
    message["Subject"] = f"Laughline: {counts}"
    message["From"], message["To"] = mail.sender, ", ".join(mail.to)
    message["Date"], message["Message-ID"] = formatdate(localtime=True), make_msgid(domain="laughline")
    message.set_content(f"Today's queue holds {counts}.\n\n{url}\n")
    password = (
        Path(mail.password_file).expanduser().read_text("utf-8-sig").strip() if mail.password_file else ""
    )
    try:
        with _connect(mail) as server:
            if mail.username:
                server.login(mail.username, password)
            server.send_message(message)
    except OSError as error:
        raise LaughlineError(
            f"the mail server {mail.host}:{mail.port} did not take the e-mail: {error}"
        ) from error


def _connect(mail: MailSettings) -> smtplib.SMTP:
    """Connect to the mail server, with encryption unless it is on this computer."""
    if mail.port == _TLS_PORT:
        return smtplib.SMTP_SSL(
            mail.host, mail.port, timeout=_TIMEOUT_S, context=ssl.create_default_context()
        )
    server = smtplib.SMTP(mail.host, mail.port, timeout=_TIMEOUT_S)
    if mail.host not in _OWN_HOSTS:
        server.starttls(context=ssl.create_default_context())
    return server
