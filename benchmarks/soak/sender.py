"""The soak's sync, which runs in a process of its own."""

from benchmarks.soak.usage import used
from laughline.device.sync.sender import sync_once
from laughline.host.settings import Settings
from laughline.link.transport import Account


def sync(settings: Settings) -> tuple[int, int]:
    sync_once(settings, Account(settings))
    return used()
