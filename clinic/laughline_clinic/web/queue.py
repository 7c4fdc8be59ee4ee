"""The review queue."""

from typing import Any, NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from sqlalchemy import Row, select

from laughline.data.flags import CLINICAL_KINDS
from laughline.data.period import today
from laughline_clinic.db import audit, schema
from laughline_clinic.db.connection import writing
from laughline_clinic.register.archive import is_simulated
from laughline_clinic.review import queue as reviews
from laughline_clinic.web.context import database, is_clinician, saw
from laughline_clinic.web.messages import show_next
from laughline_clinic.web.paging import paged

_GROUPS_A_PAGE = 25

pages = Blueprint("queue", __name__)


class Reviews(NamedTuple):
    entries: list[Row[Any]]  # of the log, as far as this user may read them
    latest: int  # the number of the last, whoever wrote it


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
                reviews.by_whom(
                    [flag for flag in visible if (flag.state, flag.clinical) == (state, is_clinical)]
                ),
                name,
                _GROUPS_A_PAGE,
            )
            for name, is_clinical in (("clinical", True), ("technical", False))
            if is_clinician() or not is_clinical
        }
        simulated = is_simulated(connection)
    notes = notes_on([flag for page in groups.values() for group in page.rows for flag in group])
    saw("the queue")
    return render_template(
        "queue.html", state=state, counts=counts, groups=groups, notes=notes, simulated=simulated
    )


def notes_on(flags: list[reviews.Queued]) -> dict[str, Reviews]:
    """Return each flag's reviews.

    A technician reads only their own, since a clinician's may speak of the patient.
    """
    with database().connect() as connection:
        rows = audit.about_flags(connection, [flag.id for flag in flags])
    found = {flag.id: Reviews([], 0) for flag in flags}
    for row in rows:
        readable = [row] if is_clinician() or row.who == current_user.name else []
        found[row.flag] = Reviews(found[row.flag].entries + readable, row.id)
    return found


@pages.post("/flags/<key>")
def review(key: str) -> ResponseReturnValue:
    """Save the request's review. The login page calls this too, for one that met an ended login."""
    action, days = request.form["action"], request.form.get("days", 7, type=int)
    if action not in reviews.ACTIONS or not 1 <= days <= reviews.MAX_SNOOZE_DAYS:
        abort(400)
    note, seen = request.form.get("note", ""), request.form.get("reviewed", type=int)
    with writing(database()) as connection:
        # It may have left the queue since its page was loaded, and its note is kept all the same.
        flag = connection.execute(select(schema.flags).filter_by(id=key)).first()
        if flag is None or (flag.kind in CLINICAL_KINDS and not is_clinician()):
            abort(404, f"That flag no longer exists, so your review was not saved. {note}".strip())
        show_next(reviews.review(connection, current_user.name, key, action, note, days=days, seen=seen))
    if request.form.get("back") == "patient" and flag.patient and is_clinician():
        return redirect(url_for("patients.show", code=flag.patient), 303)
    back = request.form.get("back")
    return redirect(url_for("queue.show", state=back if back in reviews.STATES else "open"), 303)
