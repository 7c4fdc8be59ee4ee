"""`laughline report` and `export`. Those of a clinic's database are passed to the clinic's package."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from laughline.analysis.findings import DEFAULT_PREVALENCE, Findings, Request
from laughline.data.errors import InputError
from laughline.data.messages import MOVED_CARD
from laughline.data.period import ALL_TIME, Period
from laughline.data.snapshot import DeviceSnapshot
from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store import people
from laughline.device.store.database import DATABASE_FILE, read_store, require_state
from laughline.host.settings import CLINIC_FILE, Settings
from laughline.reports.dictionary import write_dictionary
from laughline.terminal.days import parse_day
from laughline.terminal.exports import WRITERS, Selection, show_report, write_export, write_text
from laughline.terminal.extras import entry_point, needing_extra
from laughline.terminal.options import PATH, database_option, json_option, settings_options

_FORMATS_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "fhir"}
_OTHER_SUFFIXES = (
    ".pdf",
    ".html",
    ".htm",
    ".xlsx",
    ".xls",
    ".ods",
    ".docx",
    ".zip",
    ".gz",
    ".parquet",
    ".xml",
)


def parse_prevalence(text: str) -> float:
    number = text.replace(",", ".").strip()
    share = float(number.removesuffix("%")) / 100 if number.endswith("%") else float(number)
    if not 0 < share < 1:
        raise click.BadParameter(f"{text!r} is not a share such as 0.02 or 2%")
    return share


def _selection_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose whose data and which days, and pass them on as `selection`."""

    @settings_options
    @click.option(
        "--from", "first", type=parse_day, metavar="DATE", help="The first day, such as 2026-03-01."
    )
    @click.option("--to", "last", type=parse_day, metavar="DATE", help="The last day; by default, today.")
    @click.option("--person", metavar="NAME", help="Leave out other people's checks. A name or a pseudonym.")
    @database_option
    @click.option("--patient", metavar="CODE", help="One patient of a clinic, across their devices.")
    @click.option("--device", metavar="NAME", help="One device of a clinic's database.")
    @wraps(command)
    def with_selection(**options: Any) -> None:
        selection = Selection(*(options.pop(name) for name in Selection._fields))
        if selection.period.length < 1:
            raise click.UsageError(f"--from {selection.first} is after --to {selection.last}")
        if selection.patient is not None and (selection.device or selection.person):
            raise click.UsageError("--patient goes with neither --device nor --person")
        command(selection=selection, **options)

    return with_selection


@click.command()
@click.option(
    "--out", type=PATH, metavar="FILE.html", help="The page. Without it, only the summary is printed."
)
@click.option(
    "--prevalence",
    type=parse_prevalence,
    default=f"{DEFAULT_PREVALENCE:.0%}",
    show_default=True,
    metavar="SHARE",
    help="At which to explain a positive.",
)
@click.option("--names", is_flag=True, help="On the device: show people's and microphones' names.")
@click.option("--cohort-only", is_flag=True, help="At a clinic: write the cohort page without each device's.")
@json_option
@_selection_options
def report(
    out: Path | None,
    prevalence: float,
    names: bool,
    cohort_only: bool,
    as_json: bool,
    selection: Selection,
    database: str | None,
    settings: Settings,
) -> None:
    """Write the clinician's report of one device, or of a clinic's whole cohort."""
    if out is not None and out.suffix.lower() not in ("", ".html", ".htm"):
        raise InputError(
            f"{out}: a report is an HTML page, so name it FILE.html; a browser can print it to PDF"
        )
    request = Request(now=time.time(), first=selection.first, last=selection.last, prevalence=prevalence)
    if database := database or _clinic_database(settings, selection):
        with needing_extra("fleet"):
            report_clinic = entry_point("report_clinic")
            report_clinic(database, selection, request, out, cohort_only=cohort_only, as_json=as_json)
        return
    snapshot = _own_snapshot(
        settings, selection.person, ALL_TIME, names=names
    )  # a baseline lies at its start
    if names:
        with read_store(settings.state_path) as connection:
            known = {person.pseudonym: person.name for person in people.people(connection)}
        request = replace(request, names=known)
    show_report(Findings(snapshot, request), out, as_json=as_json, private=names)


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(list(WRITERS), case_sensitive=False),
    help="By default, csv, or what --out's ending says.",
)
@click.option("--out", type=PATH, metavar="FILE", help="Instead of standard output.")
@click.option("--dictionary", is_flag=True, help="Give the CSV's data dictionary instead of the data.")
@click.option(
    "--table",
    type=click.Choice(["days", "visits"], case_sensitive=False),
    help="At a clinic: a CSV with a row for each patient and day, or for each visit.",
)
@_selection_options
def export(
    form: str | None,
    out: Path | None,
    dictionary: bool,
    table: str | None,
    selection: Selection,
    database: str | None,
    settings: Settings,
) -> None:
    """Export aggregates as tidy CSV, JSON Lines or FHIR R4 transaction bundles."""
    if dictionary:
        write_text(out, write_dictionary)
        return
    suffix = out.suffix.lower() if out else ""
    if suffix in _OTHER_SUFFIXES:
        raise InputError(
            f"{out}: an export is CSV, JSON Lines or FHIR, so end its name in .csv, .jsonl or .json"
        )
    form = form or _FORMATS_BY_SUFFIX.get(suffix, "csv")
    if table and (form != "csv" or selection.person or (table == "days" and selection.device)):
        raise click.UsageError("--table writes CSV, of everyone or of one --patient")
    if database := database or _clinic_database(settings, selection, table):
        with needing_extra("fleet"):
            entry_point("export_clinic")(database, selection, form, table, out)
        return
    snapshot = _own_snapshot(settings, selection.person, selection.period, study=form == "jsonl")
    if form == "jsonl" and snapshot.heartbeat.is_moved:
        click.echo(f"! A clinic will not take this file: {MOVED_CARD}.", err=True)
    write_export([snapshot], selection.period, form, out, private=bool(snapshot.study_events))
    if snapshot.study_events:
        click.echo(
            "It holds study features, which can identify a voice: give it only to the clinic.", err=True
        )


def _clinic_database(settings: Settings, selection: Selection, table: str | None = None) -> str | None:
    """Return the clinic's database if the settings name one, or the options or the folder call for it."""
    if settings.clinic.database:
        return settings.clinic.database
    folder = settings.state_path
    has_clinic, has_device = (folder / CLINIC_FILE).exists(), (folder / DATABASE_FILE).exists()
    needs_clinic = table or selection.device or selection.patient is not None
    if needs_clinic and has_device and not has_clinic:
        raise InputError(
            f"{folder} holds a device's data, and --table, --patient and --device are for a clinic's. "
            "Leave them out, or give --database"
        )
    return settings.clinic_database if needs_clinic or (has_clinic and not has_device) else None


def _own_snapshot(
    settings: Settings, name: str | None, period: Period, *, names: bool = False, study: bool = False
) -> DeviceSnapshot:
    """Return this device's snapshot. Given a person's name, other people's rows are left out."""
    if settings.state_dir is not None:
        require_state(settings.state_path)
    snapshot = read_snapshot(settings, period, names=names, study=study)
    if name is None:
        return snapshot
    with read_store(settings.state_path) as connection:
        person = people.find_person(connection, name)
    if person is None:
        raise InputError(f"there is no person {name!r} here")
    return snapshot.of_person(person.pseudonym)
