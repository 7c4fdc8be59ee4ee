"""A resident's own data: a copy of it, the study, and erasure. A walk-up kiosk has none of these screens."""

import time
from typing import Literal

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from laughline.data.consent import PURPOSES, WORDINGS
from laughline.data.records import Person
from laughline.data.visits import TaskResult, visits_of
from laughline.device.kiosk import names
from laughline.device.kiosk.context import current_settings, local_time, say, state_dir
from laughline.device.kiosk.export import profile_csv
from laughline.device.kiosk.sticks import find_sticks, write_copy
from laughline.device.store import receipts, withdrawal
from laughline.device.store.consent_file import pseudonyms_of
from laughline.device.store.database import open_store, set_aside_copies
from laughline.device.store.people import consents_of, is_name, record_consent
from laughline.device.store.salvage import folders_at_risk
from laughline.device.store.study_events import outlines
from laughline.device.store.tables import select

screens = Blueprint("profile", __name__, url_prefix="/profile")


@screens.before_request
def only_in_a_home() -> None:
    if current_settings().kiosk.walk_up:  # anyone could enter another's code
        abort(404)


@screens.get("/")
def who() -> str:
    """List whose data there is, and the settings' profiles who were erased and can still withdraw."""
    erased = [name for name in current_settings().kiosk.profiles if _was_erased(name)]
    listed = list(dict.fromkeys([*names.consenting_names(), *erased]))
    return names.name_chooser(
        "whose_data.html", listed, damaged_copy_remains=bool(set_aside_copies(state_dir()))
    )


@screens.get("/unlisted")
def unlisted(fault: str | None = None) -> str:
    return names.name_keys(endpoint="profile.show", back="profile.who", fault=fault)


@screens.post("/")
def show() -> str:
    name = names.posted_name()
    if not is_name(name):
        return unlisted("empty")
    if person := names.known_person(name):
        agreed = consents_of(state_dir(), person.pseudonym)
        is_offered = "study" not in agreed or agreed["study"].wording < WORDINGS["study"]
        return render_template(
            "profile.html",
            person=person,
            visits=visits_of(checks_of(person)),
            agreed=agreed,
            offers_study=is_offered and current_settings().kiosk.study,
            gave_features=_has_features(person),
        )
    if _was_erased(name):
        return _confirmation("withdraw", name)
    return unlisted("unknown")


@screens.post("/confirm/<any(erase, keep, leave_study):deed>")
def confirm(deed: str) -> str:
    return _confirmation(deed, chosen_person().name)


@screens.post("/stop/<any(erase, leave_study):deed>")
def stop(deed: str) -> str:
    """End the consents that the deed would, and erase nothing that was given."""
    person, purposes = chosen_person(), ["study"] if deed == "leave_study" else list(PURPOSES)
    withdrawal.stop(state_dir(), person.pseudonym, purposes, time.time())
    notes = [say(f"{deed}.stopped")]
    return render_template("told.html", heading="common.done", notes=notes, name=person.name)


@screens.post("/copy")
def offer_copy() -> str:
    return render_template("copy.html", name=chosen_person().name, fault=None)


@screens.post("/export")
def export() -> str:
    person, settings = chosen_person(), current_settings()
    sticks = find_sticks(settings.kiosk.videos)
    if len(sticks) != 1:  # of two, either might be someone else's
        return render_template("copy.html", name=person.name, fault="several" if sticks else "no_stick")
    today = local_time(time.time()).date()
    with open_store(state_dir(), create=False) as connection:
        # The mark tells Excel that the accents are UTF-8.
        table = profile_csv(connection, person, settings.zone, today).encode("utf-8-sig")
    try:
        file = write_copy(sticks[0], f"laughline {person.name} {today}", table)
    except OSError:
        return render_template("copy.html", name=person.name, fault="unwritten")
    notes = [say("export.saved", file=file)]
    return render_template("told.html", heading="export.done", notes=notes, name=person.name)


@screens.post("/study")
def offer_study() -> str:
    name = chosen_person().name
    return render_template("study.html", name=name, yes="profile.join_study", no="profile.show")


@screens.post("/join-study")
def join_study() -> str:
    if not current_settings().kiosk.study:
        abort(404)
    person = record_consent(state_dir(), chosen_person().name, "study", now=time.time())
    return render_template("told.html", heading="common.done", notes=[say("study.joined")], name=person.name)


@screens.post("/erase")
def erase() -> ResponseReturnValue:
    return _withdraw("all")


@screens.post("/leave-study")
def leave_study() -> ResponseReturnValue:
    return _withdraw("study")


@screens.get("/withdrawn/<any(all, study):scope>")
def withdrawn(scope: str) -> ResponseReturnValue:
    """Say what was erased. The page asks again with its `key`, until the clinic has confirmed."""
    clinic = "unlinked"
    if current_settings().fleet is not None:
        clinic = "waiting" if receipts.has_unconfirmed_withdrawal(state_dir()) else "confirmed"
    if request.args.get("key") == clinic:
        return {}
    unreached = {"copies": request.args.get("copies"), "damaged_copy_remains": request.args.get("damaged")}
    return render_template("withdrawn.html", scope=scope, clinic=clinic, **unreached)


def chosen_person() -> Person:
    return names.known_person(names.chosen_name()) or abort(redirect(url_for("profile.who"), 303))


def _was_erased(name: str) -> bool:
    return names.known_person(name) is None and bool(pseudonyms_of(state_dir(), name))


def _has_features(person: Person) -> bool:
    with open_store(state_dir(), create=False) as connection:
        return any(event.pseudonym == person.pseudonym for event in outlines(connection))


def _confirmation(deed: str, name: str) -> str:
    """Render the last question before an erasure, which says if other people's data may go with it."""
    is_risky = deed != "keep" and bool(folders_at_risk(state_dir(), pseudonyms_of(state_dir(), name)))
    return render_template("profile_confirm.html", deed=deed, name=name, may_lose_others=is_risky)


def _withdraw(scope: Literal["all", "study"]) -> ResponseReturnValue:
    withdrawals = withdrawal.withdrawals_for(state_dir(), names.chosen_name(), scope, time.time())
    if not withdrawals:
        return redirect(url_for("profile.who"), 303)
    exports, damaged = withdrawal.withdraw(state_dir(), withdrawals, may_lose_others=True)
    copies = None if all(exports.values()) else 1
    address = url_for("profile.withdrawn", scope=scope, copies=copies, damaged=len(damaged) or None)
    return redirect(address, 303)


def checks_of(person: Person) -> list[TaskResult]:
    with open_store(state_dir(), create=False) as connection:
        return select(connection, TaskResult, "pseudonym = ? ORDER BY at, kind", person.pseudonym)
