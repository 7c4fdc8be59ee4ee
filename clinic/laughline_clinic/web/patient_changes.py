"""The forms that change a patient's record."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from laughline.data.errors import InputError
from laughline.data.patients import Rating
from laughline.data.treatments import Treatment
from laughline_clinic.db.staleness import PATIENT
from laughline_clinic.register import assigning, patients, treatments, withdrawal
from laughline_clinic.register.importing import read_register
from laughline_clinic.register.recoding import recode
from laughline_clinic.register.stays import devices_of
from laughline_clinic.web.context import clinicians_only, database, register, required_day, saved
from laughline_clinic.web.patients import asked_for

pages = Blueprint("changes", __name__)
pages.before_request(clinicians_only(lambda: None))


@pages.post("/patients")
def enrol() -> ResponseReturnValue:
    code = request.form["code"]
    details = {name: request.form.get(name, "").strip() for name in ("sex", "diagnosis", "note")}
    if (year := request.form.get("birth_year", "").strip()) and not (year.isdecimal() and len(year) == 4):
        raise InputError("a birth year has four digits")
    with register() as changes:
        if "is_new" not in request.form:
            code = recode(changes, code, request.form.get("new_code", code))
        elif patients.find_patient(changes.connection, code):
            raise InputError("that code is in the register already; open the patient's page to correct it")
        code = patients.enrol(changes, code, birth_year=year and int(year), **details).code
    return _saved(code, "Saved.")


@pages.post("/patients/import")
def import_file() -> ResponseReturnValue:
    upload = request.files["file"]
    with TemporaryDirectory() as folder:
        is_workbook = (upload.filename or "").lower().endswith(".xlsx")
        upload.save(path := Path(folder, "upload.xlsx" if is_workbook else "upload"))
        try:
            imported = read_register(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "the spreadsheet")) from error
    with register() as changes:
        patients.import_patients(changes, imported.patients, imported.ratings)
    return saved(str(imported).replace(str(path), "The spreadsheet"), url_for("patients.index"))


@pages.post("/patient/updrs")
def rate() -> ResponseReturnValue:
    code, score = asked_for().code, request.form.get("updrs", type=float)
    if score is None and "remove" not in request.form:
        raise InputError("a UPDRS score is a number")
    rating = Rating(
        required_day("day"), score or 0, *(request.form.get(name, "") for name in ("scale", "part", "state"))
    )
    with register() as changes:
        if "remove" in request.form:
            patients.remove_rating(changes, code, rating)
        else:
            patients.rate(changes, code, rating)
    return _saved(code, "Saved.")


@pages.post("/patient/event")
def record_event() -> ResponseReturnValue:
    code, day, kind = asked_for().code, required_day("day"), request.form["kind"]
    with register() as changes:
        if "remove" in request.form:
            said = treatments.remove_treatment(changes, code, day, kind)
        else:
            treatment = Treatment(
                day, kind, request.form.get("note", "").strip(), "starts_baseline" in request.form
            )
            said = treatments.record_treatment(changes, code, treatment, corrects="corrects" in request.form)
    return _saved(code, said)


@pages.post("/patient/assign")
def assign() -> ResponseReturnValue:
    code, device, first = asked_for().code, request.form["device"].strip(), required_day("first")
    with register() as changes:
        if "end" in request.form:
            said = assigning.unassign(changes, device, first, code)
        else:
            said = assigning.assign(changes, device, code, first)
    return _saved(code, said, device)


@pages.get("/patient/withdraw")
def confirm_withdrawal() -> ResponseReturnValue:
    with database().connect() as connection:
        return render_template("withdraw.html", plan=withdrawal.plan_withdrawal(connection, asked_for().code))


@pages.post("/patient/withdraw")
def withdraw() -> ResponseReturnValue:
    code = asked_for().code
    if request.form["confirmation"].strip().casefold() != code.casefold():
        raise InputError("the code that was typed is not this patient's, so nothing was deleted")
    with register() as changes:
        devices = devices_of(changes.connection, code)
        plan = withdrawal.withdraw_patient(changes, code, time.time())
    return saved(f"The patient has withdrawn. {plan.outcome()}", url_for("queue.show"), *devices)


@pages.post("/patient/stop")
def stop() -> ResponseReturnValue:
    code = asked_for().code
    with register() as changes:
        said = withdrawal.stop_patient(changes, code, time.time())
        devices = devices_of(changes.connection, code)
    return _saved(code, said, *devices)


def _saved(code: str, message: str, *devices: str) -> ResponseReturnValue:
    return saved(message, url_for("patients.show", code=code), *devices, PATIENT + code)
