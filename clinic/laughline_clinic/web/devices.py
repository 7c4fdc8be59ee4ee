"""The devices. A technician sees their state, and not whose they are or what they heard."""

import time
from typing import NamedTuple

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from laughline.data.consent import Consent
from laughline.data.period import today
from laughline.data.records import EventCount
from laughline.data.visits import TaskResult, visits_of
from laughline_clinic.db import audit
from laughline_clinic.db.staleness import PATIENT
from laughline_clinic.fleet.rollouts import device_rollouts
from laughline_clinic.fleet.versions import is_behind
from laughline_clinic.register import assigning, linking, refiling
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.contents import proposed_person
from laughline_clinic.register.placement import Part
from laughline_clinic.register.stays import PersonLink
from laughline_clinic.review.overviews import kept_overviews
from laughline_clinic.review.queue import queue
from laughline_clinic.web.context import clinicians_only, database, is_clinician, register, saved, saw
from laughline_clinic.web.paging import paged
from laughline_clinic.web.queue import notes_on

_MAX_FLAGS, _MAX_CHANGES = 25, 5  # on a device's page

pages = Blueprint("devices", __name__)


class ListedPerson(NamedTuple):
    pseudonym: str
    stay: str
    link: PersonLink | None
    proposed: str  # the patient whom they are likely to be, if there is one
    check_times: list[int]
    consents: list[Consent]


@pages.get("/devices")
def index() -> ResponseReturnValue:
    archive, word = Archive(database()), request.args.get("q", "").strip().casefold()
    page = paged([name for name in archive.known() if word in name.casefold()])
    with database().connect() as connection:
        lines = kept_overviews(connection, page.rows)
    saw("the devices")
    return render_template(
        "devices.html", page=page, archive=archive, lines=lines, now=time.time(), is_behind=is_behind
    )


@pages.get("/devices/<name>")
def show(name: str) -> ResponseReturnValue:
    archive = Archive(database(), name, records=(Consent, TaskResult, EventCount))
    if name not in archive.known():
        abort(404, "The clinic has no such device.")
    with database().connect() as connection:
        flags = [
            each
            for each in queue(connection, today(), everything=True, owner=name)
            if is_clinician() or not each.clinical
        ]
        rollouts = device_rollouts(connection, name).get(name, [])
        changes = audit.entries(connection, {"device": name}, limit=_MAX_CHANGES, only_changes=True)
    parts = archive.parts(name) if is_clinician() and name in archive.stores else []
    people = [person for part in parts for person in _people(part)]
    people.sort(
        key=lambda each: (bool(each.link and each.link.is_confirmed), -max(each.check_times, default=0))
    )
    saw("a device", device=name)
    return render_template(
        "device.html",
        name=name,
        rollouts=rollouts,
        archive=archive,
        flags=flags[:_MAX_FLAGS],
        notes=notes_on(flags[:_MAX_FLAGS]),
        people=paged(people),
        household=[each for part in parts[-1:] for each in part.snapshot.consents if not each.pseudonym],
        changes=changes if is_clinician() else [],
        now=time.time(),
    )


@pages.post("/devices/<name>/link")
@clinicians_only
def link(name: str) -> ResponseReturnValue:
    with register() as changes:
        said = linking.link(changes, name, request.form["person"], _typed_patient(), request.form.get("stay"))
    return _saved(said, name)


@pages.post("/devices/<name>/stay")
@clinicians_only
def assign_stay(name: str) -> ResponseReturnValue:
    with register() as changes:
        said = assigning.assign_stay(changes, name, request.form["stay"], _typed_patient())
    return _saved(said, name)


@pages.post("/devices/<name>/refile")
@clinicians_only
def refile(name: str) -> ResponseReturnValue:
    with register() as changes:
        said = refiling.refile(changes, name, request.form["store"], right := request.form["name"].strip())
    return _saved(said, right, name)


def _people(part: Part) -> list[ListedPerson]:
    stay, name = part.stay, part.store.name_of(part.stay)
    only = proposed_person(part.store, stay, part.people, part.withdrawn)
    people = {
        who: ListedPerson(who, name, stay.links.get(who), stay.patient if who == only else "", [], [])
        for who in sorted(part.people)
    }
    for visit in visits_of(part.snapshot.checks):
        if visit.pseudonym:
            people[visit.pseudonym].check_times.append(visit.at)
    for consent in part.snapshot.consents:
        if consent.pseudonym:
            people[consent.pseudonym].consents.append(consent)
    return list(people.values())


def _typed_patient() -> str | None:
    if "no_patient" in request.form:
        return None
    return request.form["patient"].strip() or abort(400, "Type the patient's code.")


def _saved(said: str, name: str, *others: str) -> ResponseReturnValue:
    typed = request.form.get("patient", "").strip()
    return saved(said, url_for(".show", name=name), name, *others, *([PATIENT + typed] if typed else []))
