"""The review queue."""

from itertools import groupby
from operator import attrgetter

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from laughline.data.period import today
from laughline_clinic.db import audit
from laughline_clinic.db.connection import writing
from laughline_clinic.register.archive import is_simulated
from laughline_clinic.review import queue as reviews
from laughline_clinic.web.context import database, is_clinician, saw
from laughline_clinic.web.paging import paged

_FLAGS_A_PAGE = 25

pages = Blueprint("queue", __name__)


@pages.get("/")
def show() -> ResponseReturnValue:
    if (state := request.args.get("state", "open")) not in reviews.STATES:
        abort(404)
    with database().connect() as connection:
        visible = [
            flag
            for flag in reviews.queue(connection, today(), everything=True)
            if is_clinician() or not flag.clinical
        ]
        counts = {each: sum(flag.state == each for flag in visible) for each in reviews.STATES}
        groups = {
            name: paged(
                [flag for flag in visible if (flag.state, flag.clinical) == (state, is_clinical)],
                name,
                _FLAGS_A_PAGE,
            )
            for name, is_clinical in (("clinical", True), ("technical", False))
            if is_clinician() or not is_clinical
        }
        simulated = is_simulated(connection)
    notes = notes_on([flag for page in groups.values() for flag in page.rows])
    saw("the queue")
    return render_template(
        "queue.html", state=state, counts=counts, groups=groups, notes=notes, simulated=simulated
    )


def notes_on(flags: list[reviews.Queued]) -> dict[str, list[object]]:
    """Return each flag's reviews.

    A technician reads only their own, since a clinician's may speak of the patient.
    """
    with database().connect() as connection:
        rows = audit.about_flags(connection, [flag.id for flag in flags])
    rows = [row for row in rows if is_clinician() or row.who == current_user.name]
    return {key: list(own) for key, own in groupby(rows, attrgetter("flag"))}


@pages.post("/flags/<key>")
def review(key: str) -> ResponseReturnValue:
    action, days = request.form["action"], request.form.get("days", 7, type=int)
    if action not in reviews.ACTIONS or not 1 <= days <= reviews.MAX_SNOOZE_DAYS:
        abort(400)
    with writing(database()) as connection:
        flag = next(iter(reviews.queue(connection, today(), everything=True, id=key)), None)
        if flag is None or (flag.clinical and not is_clinician()):
            abort(404, "That flag is no longer in the queue.")
        reviews.review(connection, current_user.name, key, action, request.form.get("note", ""), days=days)
    flash(f"The flag is now {reviews.ACTIONS[action]}.")
    if request.form.get("back") == "patient" and flag.patient and is_clinician():
        return redirect(url_for("patients.show", code=flag.patient), 303)
    return redirect(url_for("queue.show", state=flag.state), 303)
