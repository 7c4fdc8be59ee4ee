"""The devices. A technician sees their state, and not whose they are or what they heard."""

import time

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from laughline.data.period import ALL_TIME, today
from laughline.data.visits import visits_of
from laughline_clinic.db.staleness import PATIENT
from laughline_clinic.fleet.rollouts import device_rollouts
from laughline_clinic.intake.refiling import refile
from laughline_clinic.register.archive import Archive
from laughline_clinic.review import queue as reviews
from laughline_clinic.review.overviews import kept_overviews, refresh
from laughline_clinic.web.context import clinicians_only, database, is_clinician, register, saw
from laughline_clinic.web.paging import paged
from laughline_clinic.web.queue import notes_on

pages = Blueprint("devices", __name__)


@pages.get("/devices")
def index() -> ResponseReturnValue:
    archive, word = Archive(database()), request.args.get("q", "").strip().casefold()
    page = paged(sorted(name for name in archive.known() if word in name.casefold()))
    with database().connect() as connection:
        lines = kept_overviews(connection, page.rows)
    saw("the devices")
    return render_template("devices.html", page=page, archive=archive, lines=lines, now=time.time())


@pages.get("/devices/<name>")
def show(name: str) -> ResponseReturnValue:
    archive = Archive(database(), name)
    if name not in archive.known():
        abort(404, "The clinic has no such device.")
    with database().connect() as connection:
        flags = reviews.queue(connection, today(), everything=True, owner=name)
        rollouts = device_rollouts(connection, name).get(name, [])
    flags = [flag for flag in flags if is_clinician() or not flag.clinical]
    people: dict[tuple[str, str | None], list[int]] = {}
    for part in archive.parts(name) if is_clinician() and name in archive.stores else ():
        for who in sorted(part.people):
            people.setdefault((who, part.patients.get(who)), [])
        for visit in visits_of(part.snapshot.checks):
            if visit.pseudonym:
                people[visit.pseudonym, part.patients.get(visit.pseudonym)].append(visit.at)
    saw("a device", device=name)
    return render_template(
        "device.html",
        name=name,
        rollouts=rollouts,
        archive=archive,
        flags=flags[:25],
        notes=notes_on(flags[:25]),
        assignments=[each for each in archive.assignments(name) if each.period.first > ALL_TIME.first],
        people=paged(
            sorted(people.items(), key=lambda each: (each[0][1] is not None, -max(each[1], default=0)))
        ),
        now=time.time(),
    )


@pages.post("/devices/<name>/link")
@clinicians_only
def link(name: str) -> ResponseReturnValue:
    code = None if "no_patient" in request.form else request.form["patient"].strip()
    if code == "":
        abort(400, "Type the patient's code.")
    with register() as changes:
        changes.link(name, request.form["person"], code)
    return _saved(name)


@pages.post("/devices/<name>/refile")
def refile_store(name: str) -> ResponseReturnValue:
    archive = Archive(database(), name)
    waiting = [each.store_id for each in archive.stores.get(name, []) if each.id in archive.held(name)]
    if not (is_clinician() or request.form["store"] in waiting):
        abort(403, "Only a clinician can move data that may be in a patient's record.")
    with register() as changes:
        refile(changes, name, request.form["store"], right := request.form["name"].strip())
    refresh(database(), time.time(), only=[name])
    return _saved(right)


def _saved(name: str) -> ResponseReturnValue:
    linked = [PATIENT + code for code in Archive(database(), name).links[name].values()]
    refresh(database(), time.time(), only=[name, *linked], at_most=10)
    flash("Saved.")
    return redirect(url_for(".show", name=name), 303)
