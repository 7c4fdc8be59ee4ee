"""The log, and undoing what it lists."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from laughline_clinic.db import audit
from laughline_clinic.db.connection import writing
from laughline_clinic.db.staleness import PATIENT
from laughline_clinic.register import undoing
from laughline_clinic.web.context import clinicians_only, database, register, saved, saw
from laughline_clinic.web.paging import PAGE_ROWS

pages = Blueprint("log", __name__)
pages.before_request(clinicians_only(lambda: None))


@pages.get("/log")
def show() -> ResponseReturnValue:
    about = {"patient": code} if (code := request.args.get("patient")) else {}
    before = request.args.get("before", type=int)
    with database().connect() as connection:
        rows = audit.entries(
            connection, about, limit=PAGE_ROWS, before=before and min(max(before, 0), 2**31 - 1)
        )
    saw("the log")
    return render_template("log.html", rows=rows, about=about, has_more=len(rows) == PAGE_ROWS)


@pages.post("/changes/<int:number>/undo")
def undo(number: int) -> ResponseReturnValue:
    with register() as changes:
        said = undoing.undo(changes, number)
        touched = audit.entries(changes.connection, {"change": number})
    stale = {name for row in touched for name in (row.device, row.patient and PATIENT + row.patient) if name}
    device = request.form.get("device")
    return saved(said, url_for("devices.show", name=device) if device else url_for(".show"), *stale)


@pages.post("/log/<int:entry>/erase")
def erase_note(entry: int) -> ResponseReturnValue:
    with writing(database()) as connection:
        audit.erase_note(connection, current_user.name, entry)
    return saved("The note is erased.", url_for(".show"))
