"""The home screen and the household's controls: mute, whether the device listens, and what is kept."""

import hashlib

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from laughline.data.records import HOUR_S
from laughline.device.kiosk.context import current_settings, state_dir
from laughline.device.kiosk.headline import headline
from laughline.device.listener import household
from laughline.device.listener.ambient import read_ambient
from laughline.device.listener.mute import read_mute

screens = Blueprint("home", __name__)

MUTE_HOURS = (1, 4, 24)


def go_home() -> ResponseReturnValue:
    return redirect(url_for("home.show"), 303)


@screens.get("/")
def show() -> ResponseReturnValue:
    """Return the home screen, or nothing to a page that already shows the one with this `key`."""
    is_unasked = not current_settings().kiosk.walk_up and read_ambient(state_dir()) is None
    if is_unasked and read_mute(state_dir()) is None:  # the question says that the device listens
        return render_template("listening.html", answer=None)
    now = headline()
    key = hashlib.sha256(repr(now).encode()).hexdigest()[:12]  # a notice may hold a name
    return {} if request.args.get("key") == key else render_template("home.html", headline=now, key=key)


@screens.post("/mute")
def mute() -> ResponseReturnValue:
    """Mute at the first tap, for anyone who walks off without choosing a length, and then ask how long."""
    hours = request.form.get("hours", type=int)
    if hours not in (None, *MUTE_HOURS):
        abort(400)
    household.mute(current_settings(), hours * HOUR_S if hours else None)
    return go_home() if hours else render_template("mute.html", choices=MUTE_HOURS)


@screens.post("/unmute")
def unmute() -> ResponseReturnValue:
    household.unmute(current_settings())
    return go_home()


@screens.get("/listening")
def listening() -> str:
    return render_template("listening.html", answer=read_ambient(state_dir()))


@screens.post("/listening/<any(yes, no):answer>")
def allow_listening(answer: str) -> ResponseReturnValue:
    household.allow_ambient(current_settings(), is_allowed=answer == "yes")
    return go_home()


@screens.get("/language")
def language() -> str:
    return render_template("language.html")


@screens.get("/kept")
def kept() -> str:
    settings = current_settings()
    return render_template(
        "kept.html",
        days=settings.retention_days,
        has_clinic=settings.fleet is not None,
        is_checks_only=settings.kiosk.walk_up or read_ambient(state_dir()) is False,
    )
