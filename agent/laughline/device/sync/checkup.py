"""`doctor`'s check of the link: a heartbeat goes all the way to the clinic's database."""

from laughline.data.errors import LaughlineError
from laughline.data.faults import Finding
from laughline.device.sync.sender import send_withdrawals
from laughline.device.system import installation
from laughline.host import services
from laughline.host.settings import Settings
from laughline.link.transport import Account

_WAIT_S = 30


def check_link(settings: Settings) -> Finding:
    try:
        send_withdrawals(settings, account := Account(settings), wait_s=_WAIT_S)
    except (LaughlineError, OSError) as error:
        return Finding("link", "failed", str(error))
    if installation.is_service(settings) and not services.is_running(installation.SYNC):
        advice = "run `sudo laughline service install --sync`"
        return Finding("link", "failed", f"the clinic answers, but nothing sends to it each hour; {advice}")
    clinic = f"the clinic at {account.fleet.broker}"
    return Finding("link", "ok", f"{clinic} stored a heartbeat from {account.name}")
