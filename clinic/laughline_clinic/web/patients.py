"""The register, and each patient's page."""

import time
from collections import defaultdict

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from laughline.analysis.findings import Request
from laughline.data.errors import InputError
from laughline.data.patients import DIAGNOSES, Patient
from laughline.data.period import today
from laughline.reports.html.pages import patient_context
from laughline_clinic.db import audit
from laughline_clinic.db.staleness import PATIENT
from laughline_clinic.register.archive import Archive, is_simulated
from laughline_clinic.register.patients import find_patient, list_patients, read_ratings
from laughline_clinic.register.stays import devices_of
from laughline_clinic.register.treatments import read_treatments
from laughline_clinic.review import queue as reviews
from laughline_clinic.review.findings import patient_findings
from laughline_clinic.review.overviews import kept_overviews
from laughline_clinic.web.context import clinicians_only, database, day, saw
from laughline_clinic.web.paging import paged
from laughline_clinic.web.queue import notes_on

_MAX_CHANGES = 5  # on a patient's page. The log has the others

pages = Blueprint("patients", __name__)
pages.before_request(clinicians_only(lambda: None))


@pages.get("/patients")
def index() -> ResponseReturnValue:
    words = request.args.get("q", "").casefold().split()
    archive, now = Archive(database()), time.time()
    devices: dict[str, list[str]] = defaultdict(list)
    for name in archive.known():
        devices[archive.patient_of(name, now)].append(name)
    with database().connect() as connection:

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
        ratings = read_ratings(connection, patient=patient.code)[patient.code]
        events, reviewed = (
            read_treatments(connection, patient.code),
            reviews.past_notes(connection, patient.code),
        )
        changes = audit.entries(connection, {"patient": patient.code}, limit=_MAX_CHANGES, only_changes=True)
    archive = Archive(database(), *names or [""])
    found = patient_findings(
        archive, patient.code, Request(now=time.time(), first=day("from"), last=day("to"))
    )
    saw("a patient", patient=patient.code)
    return render_template(
        "patient_record.html",
        patient=patient,
        ratings=ratings,
        flags=flags,
        notes=notes_on(flags),
        stays=[
            each
            for name in names
            for each in archive.timeline(name)
            if patient.code in (each.stay.patient, each.stay.ended_for)
        ],
        expected={name: each for name, each in archive.expected.items() if each.patient == patient.code},
        consents=[
            (each.device, consent) for each in archive.of_patient(patient.code) for consent in each.consents
        ],
        departure=archive.departures.get(patient.code),
        changes=changes,
        events=events,
        past_notes=[each for each in reviewed if each.flag not in {flag.id for flag in flags}],
        **(patient_context(found) if found else {"found": None}),
    )


def asked_for() -> Patient:
    """Return the request's patient. One who withdrew is as unknown as one who never was."""
    try:
        with database().connect() as connection:
            patient = find_patient(connection, request.values.get("code", ""))
    except InputError:
        patient = None
    return patient or abort(404, "The register has no such patient.")
