"""Discards one stored check, such as one that was done under the wrong name."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from laughline.data.visits import TaskResult
from laughline.device.kiosk import names
from laughline.device.kiosk.context import local_time, say, say_day, state_dir
from laughline.device.kiosk.home import go_home
from laughline.device.kiosk.profile import only_in_a_home
from laughline.device.store import voices
from laughline.device.store.database import read_store
from laughline.device.store.tables import select
from laughline.device.store.visits import discard_visit

screens = Blueprint("discard", __name__)
screens.before_request(only_in_a_home)


def stored_results(visit_id: str) -> list[TaskResult]:
    with read_store(state_dir()) as connection:
        return select(connection, TaskResult, "visit = ?", visit_id)


@screens.get("/discard/<id>")
def confirm(id: str) -> ResponseReturnValue:
    if not (results := stored_results(id)):
        return go_home()
    at, name = results[0].at, names.name_of(results[0].pseudonym)
    return render_template("discard.html", id=id, name=name, day=say_day(at), time=f"{local_time(at):%H:%M}")


@screens.post("/discard/<id>")
def discard(id: str) -> ResponseReturnValue:
    if not (results := stored_results(id)):
        return go_home()
    stored = voices.find_print(state_dir(), results[0].pseudonym)
    exports = discard_visit(state_dir(), id)
    notes = [say("discard.gone")]
    if not all(exports.values()):
        notes.append(say("profile.copies"))
    if stored and stored.was_made_by(id):
        notes.append(say("voice.emptied"))
    name = names.name_of(results[0].pseudonym)
    return render_template("told.html", heading="discard.done", notes=notes, name=name)
