"""Keeps upgrades out of the way of a guided check."""

import time
from pathlib import Path

from laughline.data.errors import LaughlineError
from laughline.device.listener.control import SYSTEM_STATE, ask
from laughline.host.logs import log

_LOOK_EVERY_S = 60  # so that the last screen of a check is seldom cut short


def is_checking(state_dir: Path = SYSTEM_STATE) -> bool:
    try:
        return bool(ask(state_dir, "state").get("is_checking"))
    except LaughlineError:  # a listener that does not answer is guiding nobody
        return False


def wait_for_no_check() -> None:
    while is_checking():
        log.info("waiting for a check to end")
        time.sleep(_LOOK_EVERY_S)
