"""`laughline consent`: who has agreed to guided checks and to a study, and the study's features."""

import time
from collections import Counter
from pathlib import Path
from typing import Any

import click

from laughline.cli.state import warn_if_no_state
from laughline.data.errors import InputError, LaughlineError
from laughline.data.period import local_day
from laughline.data.records import Person, Withdrawal
from laughline.device.store import people
from laughline.device.store.database import open_store
from laughline.device.store.study_export import remember_export, study_export, write_export
from laughline.host.settings import Settings
from laughline.terminal.options import PATH, echo_json, json_option, settings_options


@click.group()
def consent() -> None:
    """Record or withdraw a participant's consent, and export study features."""


@consent.command()
@click.argument("name")
@click.option(
    "--study", is_flag=True, help="They also agree that the features of their checks are kept for a study."
)
@settings_options
@json_option
def record(settings: Settings, name: str, study: bool, as_json: bool) -> None:
    """Record that a person, by NAME or participant code, consents to guided checks."""
    person = people.record_consent(settings.state_path, name, study=study, now=time.time())
    if as_json:
        echo_json(_entry(person, settings))
    elif person.study_consented is None:
        click.echo(f"{person.name} consents to guided checks. No features are kept without --study.")
    else:
        click.echo(
            f"{person.name} consents to guided checks and to the study, as {person.pseudonym}. "
            "The features of their laughs, vowels and reading will be kept, and never their audio."
        )


@consent.command()
@click.argument("name")
@click.option(
    "--study-only", is_flag=True, help="Erase their study features, and keep their profile and checks."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@settings_options
def withdraw(settings: Settings, name: str, study_only: bool, yes: bool) -> None:
    """Withdraw the consent of a person, by NAME, code or pseudonym, and erase what it covered."""
    warn_if_no_state(settings)
    with open_store(settings.state_path, create=False) as connection:
        name = getattr(people.find_person(connection, name), "name", name)
    if not (pseudonyms := people.every_pseudonym(settings.state_path, name)):
        raise InputError(
            f"no consent is recorded for {name!r}, so nothing was withdrawn; see `laughline consent list`. "
            "If a clinic holds data of theirs all the same, ask it to run `laughline clinic withdraw`"
        )
    what = "the study features" if study_only else "the profile, checks and study features"
    if not yes:
        click.confirm(f"Erase {what} of {name}? This cannot be undone.", abort=True)
    withdrawals = [
        Withdrawal(each, "study" if study_only else "all", int(time.time())) for each in pseudonyms
    ]
    exports, damaged = people.withdraw(settings.state_path, withdrawals)
    click.echo(f"Erased {what} of {name} from this device. Their pseudonym was {' and '.join(pseudonyms)}.")
    click.echo(_tell_clinic(settings))
    for path, reached in exports.items():
        click.echo(f"Erased them from {path} too." if reached else f"! The export {path} is out of reach.")
    if exports:
        click.echo("Replace every copy of an export with a new one, and train again any model that used it.")
    for folder in sorted(damaged):
        click.echo(f"! The damaged database in {folder} may still hold their data; delete that folder.")


def _tell_clinic(settings: Settings) -> str:
    if settings.fleet is None:
        return (
            "! No clinic has been told. If one holds this device's data, take it a new export: "
            "`laughline export --out FILE.jsonl` here, and `laughline collect FILE.jsonl` there."
        )
    try:
        from laughline.device.sync.sender import send_withdrawals
        from laughline.link.transport import Account

        send_withdrawals(settings, Account(settings), wait_s=10)
    except (LaughlineError, OSError, ModuleNotFoundError) as error:
        return (
            f"! The clinic has not been told yet ({error}). `laughline sync` keeps trying, and "
            "`laughline sync --once` succeeds once it has been. Or else, give the clinic that pseudonym."
        )
    return "The clinic has confirmed the withdrawal."


@consent.command("list")
@settings_options
@json_option
def list_people(settings: Settings, as_json: bool) -> None:
    """List who has consented, with their pseudonyms and how many laughs the study holds."""
    warn_if_no_state(settings)
    with open_store(settings.state_path, create=False) as connection:
        laughs = Counter((laugh.pseudonym, laugh.elicitation) for laugh in study_export(connection).laughs)
        entries = [
            _entry(person, settings)
            | {"laughs": {kind: laughs[person.pseudonym, kind] for kind in ("spontaneous", "posed")}}
            for person in people.people(connection)
        ]
    if as_json:
        echo_json(entries)
        return
    if not entries:
        click.echo("No consent is recorded.")
    for entry in entries:
        kept = " and ".join(f"{count} {kind}" for kind, count in entry["laughs"].items())
        study = (
            f"study since {entry['study_consented']}, {kept} laughs"
            if entry["study_consented"]
            else "no study"
        )
        click.echo(f"{entry['pseudonym']}  {entry['name']}: checks since {entry['consented']}; {study}")


@consent.command()
@click.option("--out", type=PATH, required=True, metavar="FILE.json", help="The file to write.")
@settings_options
def export(settings: Settings, out: Path) -> None:
    """Write the study's features, under pseudonyms, for `train laugh` and `study laugh`."""
    warn_if_no_state(settings)
    if out.suffix.lower() != ".json" or out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{out}: give a file that ends in .json, in a folder that exists")
    with open_store(settings.state_path, create=False) as connection:
        found = study_export(connection)
    if not (found.laughs or found.withdrawn):
        raise InputError(
            "there are no study features: guided checks keep them after `consent record --study`"
        )
    remember_export(settings.state_path, out)
    write_export(out, found)
    count = len({laugh.pseudonym for laugh in found.laughs})
    click.echo(
        f"Wrote the features of {len(found.laughs)} laughs from {count} people to {out}. They can identify a "
        f"voice, so keep the file private.\nTo use it: laughline study laugh {out} --people TABLE --out DIR"
    )


def _entry(person: Person, settings: Settings) -> dict[str, Any]:
    days = {
        name: None if at is None else str(local_day(at, settings.zone))
        for name, at in [("consented", person.consented), ("study_consented", person.study_consented)]
    }
    return {"pseudonym": person.pseudonym, "name": person.name, **days}
