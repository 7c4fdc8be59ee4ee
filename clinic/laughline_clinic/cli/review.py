"""The `laughline clinic` commands of the queue and the log."""

import time
from datetime import UTC, datetime

import click
from sqlalchemy import Engine

from laughline.data.flags import KINDS
from laughline.data.period import today
from laughline.data.wording import count, listed
from laughline.terminal.options import echo_json, json_option
from laughline_clinic.cli.options import change, operator, say, with_clinic, yes_option
from laughline_clinic.db import audit
from laughline_clinic.db.connection import writing
from laughline_clinic.register import undoing
from laughline_clinic.register.patients import require_patient
from laughline_clinic.review import queue as reviews
from laughline_clinic.review.overviews import refresh


@click.command()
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
            title = f"{KINDS[flag.kind]} ({flag.state})" if everything else KINDS[flag.kind]
            say(f"{flag.id}  {', '.join(filter(None, [title, whose]))}: {flag.reason}")
    if not as_json:
        click.echo(f"{count(len(queued), 'flag')}." if queued else "Nothing needs review.")


@click.command()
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
        say(reviews.review(connection, operator(), flag, action, note, days=days))


@click.command()
@click.option("--patient", help="Only this patient's.")
@with_clinic()
def log(engine: Engine, patient: str | None) -> None:
    """Print who changed, and who saw, what."""
    with engine.connect() as connection:
        about = {"patient": require_patient(connection, patient).code} if patient else {}
        for row in reversed(audit.entries(connection, about)):
            what = ", ".join(filter(None, [row.action, row.patient, row.device, row.detail]))
            number = f" (change {row.change})" if row.change else f" (entry {row.id})" if row.flag else ""
            say(f"{datetime.fromtimestamp(row.at, UTC):%Y-%m-%d %H:%M} UTC  {row.who}: {what}{number}")


@click.command()
@click.argument("number", type=int, metavar="CHANGE")
@yes_option
@with_clinic()
def undo(engine: Engine, number: int, yes: bool) -> None:
    """Take back a change to the register, by its number in the log."""
    change(engine, lambda register: undoing.undo(register, number), yes=yes)


@click.command("erase-note")
@click.argument("entry", type=click.IntRange(1))
@with_clinic()
def erase_note(engine: Engine, entry: int) -> None:
    """Erase the words of a note on a flag, by its entry in the log."""
    with writing(engine) as connection:
        audit.erase_note(connection, operator(), entry)


REVIEW_COMMANDS = flags, review, log, undo, erase_note
