"""The soak's sync, which runs in a process of its own."""

from benchmarks.soak.usage import used
from laughline.settings import Settings
from laughline.sync.link import Account
from laughline.sync.sender import sync_once


def sync(settings: Settings) -> tuple[int, int]:
    sync_once(settings, Account(settings))
    return used()
