"""What every screen needs of the request in hand."""

from flask import current_app, g

from laughline.kiosk.catalogue import catalogue
from laughline.settings import Settings


def current_settings() -> Settings:
    settings: Settings = current_app.config["SETTINGS"]
    return settings


def say(key: str, **values: object) -> str:
    """Return a message in the request's language, as plain text."""
    return catalogue(g.language)[key].format(**values)
