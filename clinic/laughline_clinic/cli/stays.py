"""The `laughline clinic` commands that say whose a stay or a person is."""

from datetime import date

import click
from sqlalchemy import Engine

from laughline.data.consent import PURPOSES, Consent
from laughline.data.faults import describe_fault
from laughline.data.period import local_day
from laughline.data.records import EventCount
from laughline.data.visits import TaskResult, visits_of
from laughline.data.wording import count
from laughline.terminal.days import parse_day
from laughline_clinic.cli.options import change, first_option, say, with_clinic, yes_option
from laughline_clinic.fleet.versions import is_behind
from laughline_clinic.register import assigning, linking, refiling, undoing
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.placement import Part

_stay_option = click.option(
    "--stay", metavar="STAY", help="One stay, as `laughline clinic devices` names it."
)


@click.command()
@click.argument("device")
@click.argument("patient")
@click.option("--from", "first", type=parse_day, metavar="DATE", help="A day on which it was in their home.")
@_stay_option
@yes_option
@with_clinic()
def assign(
    engine: Engine, device: str, patient: str, first: date | None, stay: str | None, yes: bool
) -> None:
    """Give a patient the stay that a device was in on a date, and the later ones that are nobody's."""
    if first is not None and stay is None:
        change(engine, lambda register: assigning.assign(register, device, patient, first), yes=yes)
    elif stay is not None and first is None:
        change(engine, lambda register: assigning.assign_stay(register, device, stay, patient), yes=yes)
    else:
        raise click.UsageError("give either --from DATE or --stay STAY")


@click.command()
@click.argument("device")
@first_option
@click.option("--patient", metavar="CODE", help="Whose assignment ends; by default, the device's latest.")
@click.option(
    "--cancel", is_flag=True, help="Take back the assignment or the end of that date, which was a mistake."
)
@yes_option
@with_clinic()
def unassign(engine: Engine, device: str, first: date, patient: str | None, cancel: bool, yes: bool) -> None:
    """Leave a device with no patient from a date. Run it again to correct the date."""
    if cancel:
        change(engine, lambda register: undoing.cancel(register, device, first), yes=yes)
    else:
        change(engine, lambda register: assigning.unassign(register, device, first, patient), yes=yes)


@click.command()
@click.argument("device")
@click.argument("pseudonym")
@click.argument("patient", required=False)
@click.option("--no-patient", is_flag=True, help="They are a spouse, say, and in no patient's record.")
@_stay_option
@yes_option
@with_clinic()
def link(
    engine: Engine,
    device: str,
    pseudonym: str,
    patient: str | None,
    no_patient: bool,
    stay: str | None,
    yes: bool,
) -> None:
    """Say which patient a person on a device is."""
    if no_patient == (patient is not None):
        raise click.UsageError("give either a patient or --no-patient")
    change(engine, lambda register: linking.link(register, device, pseudonym, patient, stay), yes=yes)


@click.command()
@click.argument("device")
@click.argument("stay")
@click.option("--as", "name", required=True, metavar="DEVICE", help="Its right name, which may be the same.")
@yes_option
@with_clinic()
def refile(engine: Engine, device: str, stay: str, name: str, yes: bool) -> None:
    """Say which device a waiting or misnamed stay is from. It goes to that device's patient."""
    change(engine, lambda register: refiling.refile(register, device, stay, name), yes=yes)


@click.command()
@with_clinic()
def devices(engine: Engine) -> None:
    """List the devices, with their stays, their people, and what each person agreed to."""
    archive = Archive(engine, records=(Consent, TaskResult, EventCount))
    for name in archive.known():
        click.echo(name)
        doubts = archive.contested(name)
        parts = (
            {part.store.name_of(part.stay): part for part in archive.parts(name)}
            if name in archive.stores
            else {}
        )
        for each in archive.timeline(name):
            waits = f"; it waits, because {doubts[each.store.id]}" if each.is_contested else ""
            first, last = each.days.first, each.days.last
            days = f"{first} to {last}" if first <= last else f"from {first}"
            say(f"  stay {each.name}: {days}, {_whose(archive, each.stay.patient)}{waits}")
            if each.name in parts:
                _list_people(archive, parts[each.name])
        if waiting := archive.expected.get(name):
            say(f"  from {waiting.first_day}: {waiting.patient}, of whom no data has come yet")
        if name in archive.retired:
            click.echo(f"  from {archive.retired[name]}: retired")
        elif name in archive.stores:
            for fault in map(describe_fault, archive.heartbeat(name).faults):
                say(f"  fault: {fault.cause} {fault.remedy}")
            version = archive.heartbeat(name).version
            say(f"  version {version or 'not given'}{', behind the clinic' if is_behind(version) else ''}")


def _list_people(archive: Archive, part: Part) -> None:
    visits, zone = visits_of(part.snapshot.checks), part.snapshot.zone
    for pseudonym in sorted(part.people):
        who = "not linked yet"
        if link := part.stay.links.get(pseudonym):
            who = _whose(archive, link.patient) + ("" if link.is_confirmed else " (to confirm)")
        say(
            f"    person {pseudonym}: {who}, "
            f"{count(sum(each.pseudonym == pseudonym for each in visits), 'check')}"
        )
        for each in (each for each in part.snapshot.consents if each.pseudonym == pseudonym):
            until = "" if each.ended_at is None else f" to {local_day(each.ended_at, zone)}"
            purpose = PURPOSES.get(each.purpose, each.purpose)
            say(f"      agreed to {purpose} from {local_day(each.at, zone)}{until}, wording {each.wording}")


def _whose(archive: Archive, code: str) -> str:
    return "a patient who withdrew" if code in archive.withdrawn else code or "no patient"


STAY_COMMANDS = assign, unassign, link, refile, devices
