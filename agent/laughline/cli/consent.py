"""`laughline consent`: who has agreed to what, and the study's features."""

import time
from collections import Counter
from pathlib import Path
from typing import Any

import click

from laughline.cli.state import warn_if_no_state
from laughline.data.consent import PURPOSES, Purpose
from laughline.data.errors import InputError, LaughlineError
from laughline.data.records import Person
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.wording import count, listed
from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store import people, withdrawal
from laughline.device.store.database import open_store
from laughline.device.store.salvage import folders_at_risk
from laughline.device.store.study_export import remember_export, study_part, write_export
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
    purposes: list[Purpose] = ["checks", "study"] if study else ["checks"]
    person = people.record_consent(settings.state_path, name, *purposes, now=time.time())
    entry = _entry(person, settings)
    if as_json:
        echo_json(entry)
    elif entry["study_consented"] is None:
        click.echo(
            f"{person.name} consents to guided checks, as {person.pseudonym}. No features are kept without "
            "--study."
        )
    else:
        click.echo(
            f"{person.name} consents to guided checks and to the study, as {person.pseudonym}. "
            "The features of their laughs, vowels and reading will be kept, and never their audio."
        )


@consent.command()
@click.argument("name")
@click.option("--study-only", is_flag=True, help="Leave the study, and keep their profile and checks.")
@click.option("--keep-data", is_flag=True, help="They stop, and leave what they have given so far.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@settings_options
def withdraw(settings: Settings, name: str, study_only: bool, keep_data: bool, yes: bool) -> None:
    """Withdraw the consent of a person, by NAME, code or pseudonym, and erase what it covered."""
    warn_if_no_state(settings)
    state_dir = settings.state_path
    with open_store(state_dir, create=False) as connection:
        person = people.find_person(connection, name)
    if keep_data:
        _stop(state_dir, person, study_only=study_only)
        return
    name = person.name if person else name
    withdrawals = withdrawal.withdrawals_for(state_dir, name, "study" if study_only else "all", time.time())
    if not withdrawals:
        raise InputError(
            f"no consent is recorded for {name!r}, so nothing was withdrawn; see `laughline consent list`. "
            "If a clinic holds data of theirs all the same, ask it to run `laughline clinic withdraw`"
        )
    pseudonyms = [each.pseudonym for each in withdrawals]
    for folder in folders_at_risk(state_dir, pseudonyms):
        click.echo(
            f"! The damaged database in {folder} holds their data. Erasing them from it also destroys "
            "whatever cannot be read of other people's. To rescue that first, use sqlite3's `.recover`."
        )
    what = "the study features" if study_only else "the profile, checks and study features"
    if not yes:
        click.confirm(f"Erase {what} of {name}? This cannot be undone.", abort=True)
    exports, damaged = withdrawal.withdraw(state_dir, withdrawals, may_lose_others=True)
    click.echo(f"Erased {what} of {name} from this device. Their pseudonym was {listed(pseudonyms)}.")
    click.echo(_tell_clinic(settings))
    for path, reached in exports.items():
        click.echo(f"Erased them from {path} too." if reached else f"! The export {path} is out of reach.")
    if exports:
        click.echo("Replace every copy of an export with a new one, and train again any model that used it.")
    for folder in sorted(damaged):
        click.echo(f"! The damaged database in {folder} may still hold their data; delete that folder.")


def _stop(state_dir: Path, person: Person | None, *, study_only: bool) -> None:
    purposes = ["study"] if study_only else list(PURPOSES)
    ended = withdrawal.stop(state_dir, person.pseudonym, purposes, time.time()) if person else []
    if person is None or not ended:
        raise InputError("no such consent is in force, so nothing was stopped; see `laughline consent list`")
    click.echo(
        f"{person.name} has stopped {listed(PURPOSES[each.purpose] for each in ended)}. What they gave so "
        "far stays, and a clinic learns of this with the device's next data."
    )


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
    """List who has consented to what, with their pseudonyms and how many laughs the study holds."""
    warn_if_no_state(settings)
    study = _study(settings)
    tasks = {check.id: check.kind for check in study.checks}
    events = Counter((event.pseudonym, tasks.get(event.check_id)) for event in study.study_events)
    with open_store(settings.state_path, create=False) as connection:
        everyone = people.people(connection)
    entries = [
        _entry(person, settings)
        | {"laughs": {kind: events[person.pseudonym, f"{kind}_laugh"] for kind in ("spontaneous", "posed")}}
        for person in everyone
    ]
    if as_json:
        echo_json(entries)
    else:
        click.echo("\n".join(map(_describe, entries)) or "No consent is recorded.")


@consent.command()
@click.option("--out", type=PATH, required=True, metavar="FILE.jsonl", help="The file to write.")
@settings_options
def export(settings: Settings, out: Path) -> None:
    """Write the study's features, under pseudonyms, for `train laugh` and `study laugh`."""
    warn_if_no_state(settings)
    if out.suffix.lower() not in (".jsonl", ".json") or out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{out}: give a file that ends in .jsonl or .json, in a folder that exists")
    study = _study(settings)
    if not (study.study_events or study.withdrawals):
        raise InputError(
            "there are no study features: guided checks keep them after `consent record --study`"
        )
    remember_export(settings.state_path, out)
    write_export(out, [study])
    participants = len({event.pseudonym for event in study.study_events})
    click.echo(
        f"Wrote the features of {count(len(study.study_events), 'sound')} from "
        f"{count(participants, 'participant')} "
        f"to {out}. They can identify a voice, so keep the file private.\n"
        f"To use it: laughline study laugh {out} --people TABLE --out DIR"
    )


def _study(settings: Settings) -> DeviceSnapshot:
    snapshot = read_snapshot(settings, study=True)
    return study_part(snapshot, [event for event in snapshot.study_events if not event.is_unfit_laugh])


def _entry(person: Person, settings: Settings) -> dict[str, Any]:
    agreed = people.consents_of(settings.state_path, person.pseudonym)
    days = people.consent_days(agreed, settings.zone)
    return {
        "pseudonym": person.pseudonym,
        "name": person.name,
        "consented": days.get("checks"),
        "study_consented": days.get("study"),
        "consents": [
            {"purpose": purpose, "day": days[purpose], "wording": each.wording}
            for purpose, each in agreed.items()
        ],
    }


def _describe(entry: dict[str, Any]) -> str:
    parts = [f"{PURPOSES[each['purpose']]} since {each['day']}" for each in entry["consents"]]
    if any(entry["laughs"].values()):
        kept = listed(f"{n} {kind}" for kind, n in entry["laughs"].items())
        parts.append(f"the study holds {kept} laughs")
    return f"{entry['pseudonym']}  {entry['name']}: {'; '.join(parts) or 'has stopped'}"
