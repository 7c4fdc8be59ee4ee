"""The screens before a check: who, consent, and medication."""

import time
from typing import get_args

from flask import Blueprint, abort, render_template
from flask.typing import ResponseReturnValue

from laughline.data.codes import is_issued
from laughline.data.visits import SinceDose
from laughline.device.kiosk import names
from laughline.device.kiosk.context import current_settings, state_dir
from laughline.device.kiosk.headline import headline
from laughline.device.kiosk.home import go_home
from laughline.device.store.consent_file import name_key
from laughline.device.store.people import MAX_NAME_LENGTH, consents_of, is_name, record_consent

screens = Blueprint("visit", __name__)


@screens.get("/who")
def who() -> str:
    """Ask who is there. A check that cannot run is refused here, before the person has answered anything."""
    now = headline()
    if now.state in ("muted", "microphone_dead", "not_running", "no_answer"):
        return render_template("unavailable.html", state=now.state)
    if current_settings().kiosk.walk_up:
        return _keypad()
    return names.name_chooser("who.html", names.profile_names())


@screens.get("/add")
def new_name(fault: str | None = None, typed: str = "") -> str:
    if current_settings().kiosk.walk_up:  # it would tell a stranger which codes are in use
        abort(404)
    return names.name_keys(endpoint="visit.add", back="visit.who", fault=fault, typed=typed)


@screens.post("/add")
def add() -> str:
    """Greet a new resident, unless the name is taken: two of one name would share their checks."""
    name = names.posted_name()
    if current_settings().kiosk.walk_up or not is_name(name):
        return new_name("empty")
    return new_name("taken", name) if name_key(name) in map(name_key, names.profile_names()) else greet()


@screens.post("/code")
def confirm_code() -> str:
    """Ask whether the code is right, since one wrong key would file the check under someone else."""
    code = names.posted_name()
    if not is_name(code):
        return _keypad("empty")
    return _keypad("mistyped") if _is_mistyped(code) else render_template("code_confirm.html", code=code)


@screens.post("/greet")
def greet() -> str:
    name = names.chosen_name()
    return _medication(name) if _agreed_to_checks(name) else render_template("consent.html", name=name)


@screens.post("/consent")
def consent() -> str:
    name = names.chosen_name()
    if _is_mistyped(name):
        return _keypad("mistyped")
    record_consent(state_dir(), name, "checks", now=time.time())
    if not current_settings().kiosk.study:
        return _medication(name)
    return render_template("study.html", name=name, yes="visit.join_study", no="visit.greet")


@screens.post("/study")
def join_study() -> ResponseReturnValue:
    name = names.chosen_name()
    if not (current_settings().kiosk.study and _agreed_to_checks(name)):
        return go_home()
    record_consent(state_dir(), name, "study", now=time.time())
    return _medication(name)


def _agreed_to_checks(name: str) -> bool:
    person = names.known_person(name)
    return person is not None and "checks" in consents_of(state_dir(), person.pseudonym)


def _is_mistyped(code: str) -> bool:
    """Whether a code is neither one that the clinic issued, nor one that was in use here before."""
    return current_settings().kiosk.issued_codes and not (is_issued(code) or names.known_person(code))


def _keypad(fault: str | None = None) -> str:
    return render_template("code.html", fault=fault, longest=MAX_NAME_LENGTH)


def _medication(name: str) -> str:
    return render_template("medication.html", name=name, choices=get_args(SinceDose))
