"""What a view needs of the request: the database, who is asking, and what they typed."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import date
from functools import wraps
from typing import Any

from flask import abort, current_app, request
from flask_login import current_user
from sqlalchemy import Engine

from laughline.data.errors import InputError
from laughline.data.period import ALL_TIME
from laughline_clinic.db import audit
from laughline_clinic.register.patients import Register, changing
from laughline_clinic.web.users import CLINICIAN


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
    return changing(database(), current_user.name)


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
