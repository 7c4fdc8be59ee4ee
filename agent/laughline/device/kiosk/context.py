"""What every screen needs of the request in hand."""

from datetime import datetime
from pathlib import Path

from flask import current_app, g

from laughline.device.kiosk.catalogue import catalogue
from laughline.device.store.rollouts import in_force
from laughline.host.settings import Settings

ANSWER_S = 2  # that a screen waits for the listener, so that it tells of a freeze within three


def current_settings() -> Settings:
    return in_force(current_app.config["SETTINGS"])


def state_dir() -> Path:
    return current_settings().state_path


def say(key: str, **values: object) -> str:
    """Return a message in the request's language, as plain text."""
    return catalogue(g.language)[key].format(**values)


def local_time(unix_time: float) -> datetime:
    return datetime.fromtimestamp(unix_time, current_settings().zone)


def say_day(unix_time: float) -> str:
    """Return a date with its month in words, which nobody can read the wrong way round."""
    day = local_time(unix_time)
    return say("common.day", day=day.day, month=say("common.months").split()[day.month - 1], year=day.year)
