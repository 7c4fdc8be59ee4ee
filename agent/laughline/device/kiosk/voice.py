"""A resident's voice print: two consents, each a question of its own, and forgetting it."""

import time

from flask import Blueprint, abort, render_template
from flask.typing import ResponseReturnValue

from laughline.data.voices import MAX_PRINTS, VoicePrint
from laughline.device.kiosk.context import current_settings, say, say_day, state_dir
from laughline.device.kiosk.profile import chosen_person, only_in_a_home
from laughline.device.listener.ambient import read_ambient
from laughline.device.store import voices

screens = Blueprint("voice", __name__, url_prefix="/voice")
screens.before_request(only_in_a_home)


@screens.get("/")
def list_prints() -> str:
    prints = [(person.name, _standing(each)) for person, each in voices.enrolled(state_dir())]
    return render_template("voice/list.html", prints=prints)


@screens.post("/")
def show() -> str:
    person = chosen_person()
    if stored := voices.find_print(state_dir(), person.pseudonym):
        use = "speech_on" if stored.everyday_speech else "speech_off"
        use = "unused" if read_ambient(state_dir()) is False else use
        return render_template("voice/print.html", name=person.name, standing=_standing(stored), use=use)
    if refusal := _why_no_print():
        return render_template("voice/refused.html", name=person.name, why=refusal)
    return render_template("voice/consent.html", name=person.name)


@screens.post("/agree")
def agree() -> str:
    """Record consent to a print, which the next check makes. A second tap must not empty a made one."""
    person = chosen_person()
    if voices.find_print(state_dir(), person.pseudonym) or _why_no_print():
        return show()
    voices.agree(state_dir(), person.pseudonym, everyday_speech=False, now=time.time())
    return ask_everyday_speech()


@screens.post("/everyday")
def ask_everyday_speech() -> str:
    return render_template("voice/everyday.html", name=chosen_person().name)


@screens.post("/everyday/<any(yes, no):answer>")
def answer_everyday_speech(answer: str) -> str:
    person = chosen_person()
    voices.set_everyday_speech(state_dir(), person.pseudonym, agreed=answer == "yes", now=time.time())
    return show()


@screens.post("/confirm/<any(relearn, forget):deed>")
def confirm(deed: str) -> str:
    return render_template("voice/confirm.html", deed=deed, name=chosen_person().name)


@screens.post("/relearn")
def relearn() -> ResponseReturnValue:
    """Empty the print, so that the next check makes it afresh. Both consents stand."""
    stored = voices.find_print(state_dir(), chosen_person().pseudonym) or abort(404)
    voices.agree(state_dir(), stored.pseudonym, everyday_speech=stored.everyday_speech, now=time.time())
    return show()


@screens.post("/forget")
def forget() -> str:
    person = chosen_person()
    voices.forget(state_dir(), person.pseudonym, now=time.time())
    return render_template("told.html", heading="common.done", notes=[say("forget.done")], name=person.name)


def _why_no_print() -> str | None:
    if "reading" not in current_settings().kiosk.tasks:
        return "no_reading"
    return "full" if len(voices.enrolled(state_dir())) >= MAX_PRINTS else None


def _standing(stored: VoicePrint) -> str:
    if stored.mismatched:
        return say("voice.mismatched")
    return say("voice.known", day=say_day(stored.refreshed)) if stored.model else say("voice.waiting")
