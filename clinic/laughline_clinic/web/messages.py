"""What a change has to say on the next page. The words wait here, since a cookie holds only 4,093 bytes."""

import secrets
from collections import deque

from flask import Flask, current_app, flash, get_flashed_messages

_MAX_WAITING = 100


def attach(app: Flask) -> None:
    app.extensions["messages"] = deque(maxlen=_MAX_WAITING)
    app.jinja_env.globals["messages"] = _messages


def show_next(text: str) -> None:
    flash(key := secrets.token_hex(8))
    current_app.extensions["messages"].append((key, text))


def _messages() -> list[str]:
    waiting = dict(current_app.extensions["messages"])
    return [waiting[key] for key in get_flashed_messages() if key in waiting]
