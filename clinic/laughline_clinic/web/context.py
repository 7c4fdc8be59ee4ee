"""What a view needs of the request: the database, who is asking, and what they typed."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import date
from functools import wraps
from typing import Any

from flask import abort, current_app, g, redirect, request
from flask.typing import ResponseReturnValue
from flask_login import current_user
from sqlalchemy import Engine

from laughline.data.errors import InputError
from laughline.data.period import ALL_TIME
from laughline_clinic.db import audit
from laughline_clinic.register.changes import Register, changing, latest_change
from laughline_clinic.review.overviews import refresh
from laughline_clinic.web.messages import show_next
from laughline_clinic.web.users import CLINICIAN

_REFRESH_AT_ONCE = 10  # the server's own refresh does the rest


def database() -> Engine:
    engine: Engine = current_app.config["DATABASE"]
    return engine


def is_clinician() -> bool:
    return bool(getattr(current_user, "role", None) == CLINICIAN)


def clinicians_only(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def guarded(**arguments: Any) -> Any:
        if not is_clinician():
            abort(403, "This page holds clinical data, which a technician's login does not show.")
        return view(**arguments)

    return guarded


def register() -> AbstractContextManager[Register]:
    """Begin a change. Its form says which changes its page showed, and which questions were answered."""
    seen, agreed = request.form.get("seen", type=int), request.form.getlist("agreed")
    seen = seen and min(seen, 2**31 - 1)
    return changing(database(), current_user.name, seen=seen, agreed=agreed, attended=True)


def seen() -> int:
    """Return the latest change that this request's page can show."""
    if "seen" not in g:
        with database().connect() as connection:
            g.seen = latest_change(connection)
    return int(g.seen)


def saved(message: str, to: str, *stale: str) -> ResponseReturnValue:
    """Bring the flags of some devices and patients up to date, and show a message on the next page."""
    refresh(database(), time.time(), only=stale, at_most=_REFRESH_AT_ONCE)
    show_next(message)
    return redirect(to, 303)


def saw(what: str, **about: str | None) -> None:
    with database().begin() as connection:
        audit.record(connection, current_user.name, f"saw {what}", **about)


def day(field: str) -> date | None:
    """Read a date field, which a browser always sends with the year first."""
    if not (text := request.values.get(field)):
        return None
    with suppress(ValueError):
        if ALL_TIME.first < (chosen := date.fromisoformat(text)) < ALL_TIME.last:
            return chosen
    raise InputError(
        f"write a date from 1970 to {ALL_TIME.last.year} with the year first, such as 2026-03-01"
    )


def required_day(field: str) -> date:
    if (chosen := day(field)) is None:
        raise InputError("choose a date")
    return chosen
