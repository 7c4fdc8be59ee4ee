"""`laughline clinic`: the register, and the review queue."""

import time
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import click
from sqlalchemy import Engine

from laughline.data.flags import KINDS
from laughline.data.period import ALL_TIME, today
from laughline.data.wording import count, day_name, listed, printable
from laughline.terminal.days import parse_day
from laughline.terminal.options import PATH, echo_json, json_option
from laughline_clinic.cli.devices import DEVICE_COMMANDS
from laughline_clinic.cli.options import first_option, operator, with_clinic
from laughline_clinic.cli.web import WEB_COMMANDS
from laughline_clinic.db import audit
from laughline_clinic.db.connection import writing
from laughline_clinic.intake.refiling import refile as refile_store
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.patients import changing, list_patients, ratings_of, require_patient
from laughline_clinic.register.withdrawal import discard_visit, withdraw_patient
from laughline_clinic.review import queue as reviews
from laughline_clinic.review.overviews import refresh


@click.group(commands=[*DEVICE_COMMANDS, *WEB_COMMANDS])
def clinic() -> None:
    """Keep the register of patients and devices, and review what needs someone."""


def _say(text: str) -> None:
    click.echo(printable(text))


@clinic.command()
@click.argument("patient")
@click.option("--birth-year", type=int, metavar="YEAR")
@click.option("--sex", help="female, male or other.")
@click.option("--diagnosis", help="pd, control, or any other in words.")
@click.option("--note", help='Any text. "" clears it, as it does a sex or a diagnosis.')
@with_clinic(create=True)
def enrol(engine: Engine, patient: str, **details: Any) -> None:
    """Add a patient under a study code, or correct their details."""
    with changing(engine, operator()) as register:
        code = register.enrol(patient, **details).code
    _say(f"{code} is in the register.")


@clinic.command("import")
@click.argument("file", type=PATH)
@with_clinic(create=True)
def import_(engine: Engine, file: Path) -> None:
    """Enrol or correct patients from a CSV or xlsx spreadsheet."""
    from laughline_clinic.register.importing import import_patients

    with changing(engine, operator()) as register:
        said = import_patients(register, file)
    _say(said)


@clinic.command()
@click.argument("n", type=click.IntRange(1))
@with_clinic(create=True)
def codes(engine: Engine, n: int) -> None:
    """Enrol N new codes for a walk-up kiosk, and print them."""
    with changing(engine, operator()) as register:
        issued = register.issue_codes(n)
    click.echo("\n".join(issued))


@clinic.command()
@click.argument("patient")
@click.argument("score", type=float, required=False)
@click.option(
    "--on", "day", type=parse_day, required=True, metavar="DATE", help="The day of the examination."
)
@click.option("--remove", is_flag=True, help="Remove that day's score.")
@with_clinic()
def updrs(engine: Engine, patient: str, score: float | None, day: date, remove: bool) -> None:
    """Record or correct a patient's UPDRS score of one day."""
    if remove == (score is not None):
        raise click.UsageError("give either a score or --remove")
    with changing(engine, operator()) as register:
        register.rate(patient, day, score)


@clinic.command()
@click.argument("device")
@click.argument("patient")
@first_option
@with_clinic()
def assign(engine: Engine, device: str, patient: str, first: date) -> None:
    """Give a device to a patient from a date. That ends the device's last assignment."""
    with changing(engine, operator()) as register:
        register.assign(device, patient, first)
        others = register.also_has(patient, device, first)
    unheard = " Nothing has arrived under that name yet." * (device not in Archive(engine, device).stores)
    _say(f"{device} is {patient}'s from {day_name(first)}.{unheard}{others}")


@clinic.command()
@click.argument("device")
@first_option
@click.option("--cancel", is_flag=True, help="Take back the assignment of that date, which was a mistake.")
@with_clinic()
def unassign(engine: Engine, device: str, first: date, cancel: bool) -> None:
    """Leave a device with no patient from a date."""
    with changing(engine, operator()) as register:
        if cancel:
            register.cancel(device, first)
        else:
            register.assign(device, None, first)


@clinic.command()
@click.argument("device")
@click.argument("pseudonym")
@click.argument("patient", required=False)
@click.option("--no-patient", is_flag=True, help="They are a spouse, say, and in no patient's record.")
@with_clinic()
def link(engine: Engine, device: str, pseudonym: str, patient: str | None, no_patient: bool) -> None:
    """Say which patient a person on a device is."""
    if no_patient == (patient is not None):
        raise click.UsageError("give either a patient or --no-patient")
    with changing(engine, operator()) as register:
        register.link(device, pseudonym, patient)


@clinic.command()
@click.argument("device")
@click.argument("store")
@click.option("--as", "name", required=True, metavar="DEVICE", help="Its right name, which may be the same.")
@click.option("--erase", is_flag=True, help="Go ahead though its days are those of a patient who withdrew.")
@with_clinic()
def refile(engine: Engine, device: str, store: str, name: str, erase: bool) -> None:
    """Say which device some waiting or misnamed data is from."""
    with changing(engine, operator()) as register:
        refile_store(register, device, store, name, erase=erase)


@clinic.command()
@click.argument("patient")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@with_clinic()
def withdraw(engine: Engine, patient: str, yes: bool) -> None:
    """Delete a patient's data, refuse what comes later, and tell their device."""
    with engine.connect() as connection:
        code = require_patient(connection, patient).code
    if not yes:
        click.confirm(printable(f"Delete all of {code}'s data? It cannot be undone."), abort=True)
    with changing(engine, operator()) as register:
        result = withdraw_patient(register, code, time.time())
    _say(f"{code}: {result.told_plainly()}")


@clinic.command()
@click.argument("visit")
@click.confirmation_option(prompt="Delete this check? It cannot be undone.", help="Do not ask first.")
@with_clinic()
def discard(engine: Engine, visit: str) -> None:
    """Delete one guided check, such as one that was done under the wrong name."""
    with changing(engine, operator()) as register:
        discard_visit(register, visit)


@clinic.command()
@json_option
@with_clinic()
def patients(engine: Engine, as_json: bool) -> None:
    """List the register."""
    with engine.connect() as connection:
        for patient in list_patients(connection):
            ratings = {str(day): score for day, score in ratings_of(connection, patient.code)}
            details = {name: getattr(patient, name) for name in patient.__struct_fields__}
            if as_json:
                echo_json(details | {"updrs": ratings})
            else:
                scores = [f"UPDRS {score:g} on {day}" for day, score in ratings.items()]
                _say(", ".join(str(each) for each in [*details.values(), *scores] if each))


@clinic.command()
@with_clinic()
def devices(engine: Engine) -> None:
    """List the devices, with their assignments and their stores."""
    archive = Archive(engine)
    for name in archive.known():
        click.echo(name)
        for each in archive.assignments(name):
            whose = "a patient who withdrew" if each.patient in archive.withdrawn else each.patient
            if each.period.first > ALL_TIME.first:
                _say(
                    f"  from {each.period.first}: {whose or ('retired' if each.is_retired else 'no patient')}"
                )
        held = archive.held(name)
        for store in archive.stores.get(name, []):
            heard = f"{datetime.fromtimestamp(store.heartbeat.at, UTC):%Y-%m-%d %H:%M} UTC"
            waits = f"; it waits, because {held[store.id]}" if store.id in held else ""
            click.echo(f"  store {store.store_id}: last heard from {heard}{waits}")


@clinic.command()
@click.option("--all", "everything", is_flag=True, help="Add those that are acknowledged, snoozed or closed.")
@json_option
@with_clinic()
def flags(engine: Engine, everything: bool, as_json: bool) -> None:
    """List what needs review."""
    refresh(engine, time.time())
    with engine.connect() as connection:
        queued = reviews.queue(connection, today(), everything=everything)
    for flag in queued:
        if as_json:
            echo_json(flag)
        else:
            whose = listed(filter(None, [flag.patient, flag.person and f"person {flag.person}", flag.device]))
            _say(f"{flag.id}  {KINDS[flag.kind]}{f' ({flag.state})' * everything}, {whose}: {flag.reason}")
    if not as_json:
        click.echo(f"{count(len(queued), 'flag')}." if queued else "Nothing needs review.")


@clinic.command()
@click.argument("flag")
@click.argument("action", type=click.Choice(list(reviews.ACTIONS), case_sensitive=False))
@click.option("--note", default="", help="What was done, or why.")
@click.option(
    "--days", type=click.IntRange(1, reviews.MAX_SNOOZE_DAYS), default=7, help="To snooze for; 7 by default."
)
@with_clinic()
def review(engine: Engine, flag: str, action: str, note: str, days: int) -> None:
    """Acknowledge, snooze, close or reopen a flag, by its id."""
    with writing(engine) as connection:
        reviews.review(connection, operator(), flag, action, note, days=days)


@clinic.command()
@click.option("--patient", help="Only this patient's.")
@with_clinic()
def log(engine: Engine, patient: str | None) -> None:
    """Print who changed, and who saw, what."""
    with engine.connect() as connection:
        about = {"patient": require_patient(connection, patient).code} if patient else {}
        for row in reversed(audit.entries(connection, about)):
            what = ", ".join(filter(None, [row.action, row.patient, row.device, row.detail]))
            _say(f"{datetime.fromtimestamp(row.at, UTC):%Y-%m-%d %H:%M} UTC  {row.who}: {what}")
