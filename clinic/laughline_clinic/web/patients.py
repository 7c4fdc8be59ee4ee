"""The register, and each patient's page."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from laughline.analysis.findings import Request
from laughline.data.errors import InputError
from laughline.data.patients import DIAGNOSES, Patient
from laughline.data.period import today
from laughline.reports.html.pages import patient_context
from laughline_clinic.db.staleness import PATIENT
from laughline_clinic.register.archive import Archive, devices_of, is_simulated
from laughline_clinic.register.importing import import_patients
from laughline_clinic.register.patients import find_patient, list_patients, ratings_of
from laughline_clinic.register.placement import read_assignments
from laughline_clinic.register.withdrawal import withdraw_patient
from laughline_clinic.review import queue as reviews
from laughline_clinic.review.overviews import kept_overviews, refresh
from laughline_clinic.web.context import clinicians_only, database, day, register, required_day, saw
from laughline_clinic.web.paging import paged
from laughline_clinic.web.queue import notes_on

pages = Blueprint("patients", __name__)
pages.before_request(clinicians_only(lambda: None))


@pages.get("/patients")
def index() -> ResponseReturnValue:
    words = request.args.get("q", "").casefold().split()
    with database().connect() as connection:
        devices: dict[str, list[str]] = {}
        for each in (
            each
            for own in read_assignments(connection).values()
            for each in own
            if each.period.holds(today())
        ):
            devices.setdefault(each.patient, []).append(each.device)

        def matches(patient: Patient) -> bool:
            diagnosis = patient.diagnosis or ""
            texts = [
                patient.code,
                diagnosis,
                DIAGNOSES.get(diagnosis, ""),
                patient.note or "",
                *devices.get(patient.code, ()),
            ]
            return all(word in " ".join(texts).casefold() for word in words)

        page = paged(list(filter(matches, list_patients(connection))))
        lines = kept_overviews(connection, [PATIENT + each.code for each in page.rows])
        simulated = is_simulated(connection)
    saw("the register")
    lines = {name.removeprefix(PATIENT): line for name, line in lines.items()}
    return render_template("patients.html", page=page, devices=devices, lines=lines, simulated=simulated)


@pages.get("/patient")
def show() -> ResponseReturnValue:
    patient = asked_for()
    with database().connect() as connection:
        names = devices_of(connection, patient.code)
        flags = reviews.queue(connection, today(), everything=True, patient=patient.code)
        ratings = ratings_of(connection, patient.code)
    archive = Archive(database(), *names) if names else None
    found = archive and archive.patient_findings(
        patient.code, Request(now=time.time(), first=day("from"), last=day("to"))
    )
    saw("a patient", patient=patient.code)
    return render_template(
        "patient_record.html",
        patient=patient,
        ratings=ratings,
        flags=flags,
        notes=notes_on(flags),
        assignments=[
            each
            for name in names
            if archive
            for each in archive.assignments(name)
            if each.patient == patient.code
        ],
        **(patient_context(found) if found else {"found": None}),
    )


def asked_for() -> Patient:
    """One who withdrew is as unknown as one who never was."""
    try:
        with database().connect() as connection:
            patient = find_patient(connection, request.values.get("code", ""))
    except InputError:
        patient = None
    return patient or abort(404, "The register has no such patient.")


@pages.post("/patients")
def enrol() -> ResponseReturnValue:
    details = {name: request.form.get(name, "").strip() for name in ("sex", "diagnosis", "note")}
    if (year := request.form.get("birth_year", "").strip()) and not (year.isdecimal() and len(year) == 4):
        raise InputError("a birth year has four digits")
    with register() as changes:
        if "is_new" in request.form and find_patient(changes.connection, request.form["code"]):
            raise InputError("that code is in the register already; open the patient's page to correct it")
        code = changes.enrol(request.form["code"], birth_year=year and int(year), **details).code
    return _back(code, "Saved.")


@pages.post("/patients/import")
def import_file() -> ResponseReturnValue:
    upload = request.files["file"]
    with TemporaryDirectory() as folder, register() as changes:
        upload.save(
            path := Path(
                folder, "upload.xlsx" if (upload.filename or "").lower().endswith(".xlsx") else "upload"
            )
        )
        try:
            said = import_patients(changes, path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "the spreadsheet")) from error
    flash(said.replace(str(path), "The spreadsheet"))
    return redirect(url_for(".index"), 303)


@pages.post("/patient/updrs")
def rate() -> ResponseReturnValue:
    code, score = asked_for().code, request.form.get("updrs", type=float)
    if score is None and "remove" not in request.form:
        raise InputError("a UPDRS score is a number")
    with register() as changes:
        changes.rate(code, required_day("day"), score)
    return _back(code, "Saved.")


@pages.post("/patient/assign")
def assign() -> ResponseReturnValue:
    code, device, first = asked_for().code, request.form["device"].strip(), required_day("first")
    cautions = ""
    with register() as changes:
        if "cancel" in request.form:
            changes.cancel(device, first)
        elif "end" in request.form:
            changes.assign(device, None, first)
        else:
            changes.assign(device, code, first)
            if device not in Archive(changes.connection, device).stores:
                cautions = f" Nothing has arrived from {device} yet. If its name is misspelt, cancel this."
            cautions += changes.also_has(code, device, first)
    refresh(database(), time.time(), only=[device, PATIENT + code])
    return _back(code, "Saved." + cautions)


@pages.post("/patient/withdraw")
def withdraw() -> ResponseReturnValue:
    code = asked_for().code
    if request.form["confirmation"].strip().casefold() != code.casefold():
        raise InputError("the code that was typed is not this patient's, so nothing was deleted")
    with register() as changes:
        result = withdraw_patient(changes, code, time.time())
    refresh(database(), time.time(), only=[*result.told, *result.to_visit])
    flash(f"The patient has withdrawn. {result.told_plainly()}")
    return redirect(url_for(".index"), 303)


def _back(code: str, message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".show", code=code), 303)
