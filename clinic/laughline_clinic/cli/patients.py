"""The `laughline clinic` commands that keep the register of patients."""

import time
from datetime import date
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict
from sqlalchemy import Engine

from laughline.data.patients import PARTS, SCALES, STATES, Rating
from laughline.data.treatments import TREATMENT_KINDS, Treatment
from laughline.data.wording import printable
from laughline.terminal.days import parse_day
from laughline.terminal.options import PATH, echo_json, json_option
from laughline_clinic.cli.options import change, operator, say, with_clinic
from laughline_clinic.register import patients, recoding, treatments, withdrawal
from laughline_clinic.register.changes import changing, latest_change


@click.command()
@click.argument("patient")
@click.option("--birth-year", type=int, metavar="YEAR")
@click.option("--sex", help="female, male or other.")
@click.option("--diagnosis", help="pd, control, or any other in words.")
@click.option("--note", help='Any text. "" clears it, as it does a sex or a diagnosis.')
@with_clinic(create=True)
def enrol(engine: Engine, patient: str, **details: Any) -> None:
    """Add a patient under a study code, or correct their details."""
    change(
        engine, lambda register: f"{patients.enrol(register, patient, **details).code} is in the register."
    )


@click.command()
@click.argument("patient")
@click.argument("code")
@with_clinic()
def rename(engine: Engine, patient: str, code: str) -> None:
    """Correct a PATIENT's mistyped study code to CODE. Their whole record follows."""
    change(engine, lambda register: f"{patient} is now {recoding.recode(register, patient, code)}.")


@click.command("import")
@click.argument("file", type=PATH)
@with_clinic(create=True)
def import_(engine: Engine, file: Path) -> None:
    """Enrol or correct patients from a CSV or xlsx spreadsheet."""
    from laughline_clinic.register.importing import read_register  # only this command needs its libraries

    imported = read_register(file)
    with changing(engine, operator()) as register:
        patients.import_patients(register, imported.patients, imported.ratings)
    say(str(imported))


@click.command()
@click.argument("n", type=click.IntRange(1))
@with_clinic(create=True)
def codes(engine: Engine, n: int) -> None:
    """Enrol N new codes for a walk-up kiosk, and print them."""
    with changing(engine, operator()) as register:
        issued = patients.issue_codes(register, n)
    click.echo("\n".join(issued))


@click.command()
@click.argument("patient")
@click.argument("score", type=float, required=False)
@click.option(
    "--on", "day", type=parse_day, required=True, metavar="DATE", help="The day of the examination."
)
@click.option("--scale", type=click.Choice(SCALES[1:], case_sensitive=False))
@click.option("--part", type=click.Choice(PARTS[1:], case_sensitive=False))
@click.option("--state", type=click.Choice(STATES[1:], case_sensitive=False), help="Of their medication.")
@click.option("--remove", is_flag=True, help="Remove that day's score of this scale, part and state.")
@with_clinic()
def updrs(
    engine: Engine, patient: str, score: float | None, day: date, remove: bool, **label: str | None
) -> None:
    """Record or correct a patient's UPDRS score of one day."""
    if remove == (score is not None):
        raise click.UsageError("give either a score or --remove")
    rating = Rating(day, score or 0, **{name: value or "" for name, value in label.items()})
    with changing(engine, operator()) as register:
        if remove:
            patients.remove_rating(register, patient, rating)
        else:
            patients.rate(register, patient, rating)


@click.command()
@click.argument("patient")
@click.argument("kind", type=click.Choice(list(TREATMENT_KINDS), case_sensitive=False))
@click.option("--on", "day", type=parse_day, required=True, metavar="DATE", help="The day on which it began.")
@click.option("--note", default="", help="What it was, such as the new dose.")
@click.option("--new-baseline", is_flag=True, help="Compare later values with those from this day on.")
@click.option("--remove", is_flag=True, help="Remove that day's event of this kind.")
@with_clinic()
def event(
    engine: Engine, patient: str, kind: str, day: date, note: str, new_baseline: bool, remove: bool
) -> None:
    """Record a change of treatment or an illness. It is marked on each of the patient's charts."""
    if remove:
        change(engine, lambda register: treatments.remove_treatment(register, patient, day, kind))
    else:
        treatment = Treatment(day, kind, note, new_baseline)
        change(engine, lambda register: treatments.record_treatment(register, patient, treatment))


@click.command()
@click.argument("patient")
@click.option("--keep-data", is_flag=True, help="They stop, and leave what they have given so far.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@with_clinic()
def withdraw(engine: Engine, patient: str, keep_data: bool, yes: bool) -> None:
    """Delete a patient's data, refuse what comes later, and tell their device."""
    if keep_data:
        change(engine, lambda register: withdrawal.stop_patient(register, patient, time.time()))
        return
    with engine.connect() as connection:
        seen, plan = latest_change(connection), withdrawal.plan_withdrawal(connection, patient)
    say(f"This deletes, of {plan.code}:")
    for line in plan.what_goes():
        say(f"  {line}")
    if not yes:
        click.confirm(printable(f"Delete all of {plan.code}'s data? It cannot be undone."), abort=True)
    with changing(engine, operator(), seen=seen) as register:
        plan = withdrawal.withdraw_patient(register, plan.code, time.time())
    say(f"{plan.code}: {plan.outcome()}")


@click.command()
@click.argument("visit")
@click.confirmation_option(prompt="Delete this check? It cannot be undone.", help="Do not ask first.")
@with_clinic()
def discard(engine: Engine, visit: str) -> None:
    """Delete one guided check, such as one that was done under the wrong name."""
    with changing(engine, operator()) as register:
        withdrawal.discard_visit(register, visit)
    click.echo("The check is deleted. A connected device deletes it too, from its study exports as well.")


@click.command("patients")
@json_option
@with_clinic()
def list_patients(engine: Engine, as_json: bool) -> None:
    """List the register."""
    with engine.connect() as connection:
        listed, ratings = patients.list_patients(connection), patients.read_ratings(connection)
    for patient in listed:
        details, own = asdict(patient), ratings.get(patient.code, [])
        if as_json:
            by_day = {str(each.day): each.updrs for each in own}
            echo_json(details | {"updrs": by_day, "ratings": [each._asdict() for each in own]})
        else:
            scores = [f"{each.label} {each.updrs:g} on {each.day}" for each in own]
            say(", ".join(str(each) for each in [*details.values(), *scores] if each))


PATIENT_COMMANDS = enrol, rename, import_, codes, updrs, event, withdraw, discard, list_patients
