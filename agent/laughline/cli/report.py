"""`laughline report` and `export`."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast

import click

from laughline.analysis.findings import DEFAULT_PREVALENCE, Findings, Request
from laughline.analysis.overview import overview
from laughline.cli.days import parse_day
from laughline.cli.main import missing_extra
from laughline.cli.options import (
    PATH,
    database_option,
    echo_json,
    json_option,
    settings_options,
)
from laughline.data.period import ALL_TIME, Period
from laughline.data.scores import NO_LAUGH_MODEL
from laughline.data.snapshot import DeviceSnapshot, joined
from laughline.errors import InputError
from laughline.listener.snapshot import read_snapshot
from laughline.reports import csv, fhir, jsonl
from laughline.reports.dictionary import write_dictionary
from laughline.reports.files import (
    page_of,
    text_file,
    write_bundles,
    write_cohort,
    write_device_page,
    write_page,
)
from laughline.reports.html.cohort import STATUSES, by_urgency, cohort_sentence
from laughline.reports.html.pages import patient_page
from laughline.reports.summary import summarise
from laughline.settings import CLINIC_FILE, Settings
from laughline.store import people, receipts
from laughline.store.database import DATABASE_FILE, read_store, require_state
from laughline.wording import printable

if TYPE_CHECKING:
    from laughline.clinic.archive import Archive

_WRITERS = {"csv": csv.write_csv, "jsonl": jsonl.write_lines, "fhir": fhir.write_fhir}
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "fhir"}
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


def _source_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--device", metavar="NAME", help="One device of a clinic's database."),
        click.option("--patient", metavar="CODE", help="One patient of a clinic, across their devices."),
        database_option,
        click.option(
            "--person", metavar="NAME", help="Leave out other people's checks. A name or a pseudonym."
        ),
        click.option("--to", "last", type=parse_day, metavar="DATE", help="The last day; by default, today."),
        click.option(
            "--from", "first", type=parse_day, metavar="DATE", help="The first day, such as 2026-03-01."
        ),
    ):
        command = option(command)
    return settings_options(command)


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
@_source_options
def report(
    out: Path | None,
    prevalence: float,
    names: bool,
    cohort_only: bool,
    as_json: bool,
    settings: Settings,
    **source: Any,
) -> None:
    """Write the clinician's report of one device, or of a clinic's whole cohort."""
    _period(source["first"], source["last"])
    if out is not None and out.suffix.lower() not in ("", ".html", ".htm"):
        raise InputError(
            f"{out}: a report is an HTML page, so name it FILE.html; a browser can print it to PDF"
        )
    request = Request(now=time.time(), first=source["first"], last=source["last"], prevalence=prevalence)
    with _clinic(settings, source) as archive:
        if archive is not None and source["patient"] is not None:
            if (found := archive.patient_findings(source["patient"], request)) is None:
                raise InputError(f"nothing of {source['patient']}'s has arrived; is their device assigned?")
        elif archive is not None and source["device"] is None:
            if source["person"]:
                raise click.UsageError("at a clinic, --person needs --device")
            _report_cohort(archive, request, out, with_devices=not cohort_only, as_json=as_json)
            return
        elif archive is not None:
            if source["person"] is not None and not archive.knows(source["person"]):
                raise InputError(f"there is no person {source['person']!r} here")
            found = archive.findings(source["device"], request, source["person"])
        else:
            snapshot = joined(
                list(_snapshots(settings, archive, source["device"], source["person"], names=names))
            )
            if names:
                with read_store(settings.state_path) as connection:
                    request = replace(
                        request, names={each.pseudonym: each.name for each in people.people(connection)}
                    )
            found = Findings(snapshot, request)
    if out is not None:
        write_page(out, patient_page(found), private=names)
    if as_json:
        echo_json(summarise(found))
    else:
        click.echo(summarise(found).text() + (f"\nWrote {click.format_filename(out)}" if out else ""))


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(list(_WRITERS), case_sensitive=False),
    help="By default, csv, or what --out's ending says.",
)
@click.option("--out", type=PATH, metavar="FILE", help="Instead of standard output.")
@click.option("--dictionary", is_flag=True, help="Give the CSV's data dictionary instead of the data.")
@click.option(
    "--table",
    type=click.Choice(["days", "visits"], case_sensitive=False),
    help="At a clinic: a CSV with a row for each patient and day, or for each visit.",
)
@_source_options
def export(
    form: str | None, out: Path | None, dictionary: bool, table: str | None, settings: Settings, **source: Any
) -> None:
    """Export aggregates as tidy CSV, JSON Lines or FHIR R4 transaction bundles."""
    if dictionary:
        _emit(out, write_dictionary)
        return
    suffix = out.suffix.lower() if out else ""
    if suffix in _OTHER_SUFFIXES:
        raise InputError(
            f"{out}: an export is CSV, JSON Lines or FHIR, so end its name in .csv, .jsonl or .json"
        )
    form = form or _SUFFIXES.get(suffix, "csv")
    period, write = _period(source["first"], source["last"]), _WRITERS[form]
    if table and (form != "csv" or source["person"] or (table == "days" and source["device"])):
        raise click.UsageError("--table writes CSV, of everyone or of one --patient")
    with _clinic(settings, source, needed=table is not None) as archive:
        whose, for_clinic = (
            {name: source[name] for name in ("device", "patient")},
            archive is None and form == "jsonl",
        )
        if archive is not None:
            from laughline import clinic_export

            if table:
                request = Request(now=time.time(), first=source["first"], last=source["last"])
                _emit(out, partial(clinic_export.write_table, archive, table, request, **whose))
                return
        # JSON Lines keeps each store whole, so that another clinic can collect it.
        if archive is None or (form == "jsonl" and not source["patient"]) or source["person"]:
            snapshots = _snapshots(settings, archive, source["device"], source["person"], study=for_clinic)
        else:
            snapshots = clinic_export.placed(archive, **whose)
        snapshots = list(snapshots) if for_clinic else snapshots
        if for_clinic:
            with suppress(OSError):  # an export must work on a full disk
                visits = (check.visit for each in snapshots for check in each.within(period).checks)
                receipts.note_visits(settings.state_path, visits)
        has_features = for_clinic and any(snapshot.study_events for snapshot in snapshots)
        if form == "fhir" and out is not None and suffix != ".ndjson" and (out.is_file() or not out.exists()):
            if len(paths := write_bundles(out, fhir.fhir_bundles(snapshots, period))) > 1:
                click.echo(
                    f"Wrote {len(paths):,} bundles, the last to {click.format_filename(paths[-1])}", err=True
                )
        else:
            _emit(out, lambda file: write(snapshots, period, file), private=has_features)
    if has_features:
        click.echo(
            "It holds study features, which can identify a voice: give it only to the clinic.", err=True
        )
    if out is not None and out.is_file() and form == "csv":
        _emit(out.with_suffix(".dictionary.csv"), write_dictionary)


def demo_report(out: Path) -> None:
    """Write a simulated cohort's pages into a folder."""
    from laughline.analysis.simulation import demonstration

    request, page = Request(now=time.time()), out / "cohort.html"
    homes = {name: Findings(snapshot, request) for name, snapshot in demonstration(request.now).items()}
    write_cohort(page, rows := by_urgency(map(overview, homes.values())), request, links=True)
    for name in homes:
        write_device_page(page, homes.__getitem__, name)
    click.echo(f"A simulated cohort of {cohort_sentence(rows)}")
    click.echo(f"The cohort page:     {click.format_filename(page)}")
    click.echo(f"A patient's report:  {click.format_filename(page_of(page, min(row.name for row in rows)))}")


def _period(first: date | None, last: date | None) -> Period:
    period = Period(first or ALL_TIME.first, last or ALL_TIME.last)
    if period.length < 1:
        raise click.UsageError(f"--from {first} is after --to {last}")
    return period


@contextmanager
def _clinic(
    settings: Settings, source: dict[str, Any], *, needed: bool = False
) -> Iterator["Archive | None"]:
    """Open the clinic's database if it is named or needed, or if the state folder holds that alone."""
    if source["patient"] is not None and (source["device"] or source["person"]):
        raise click.UsageError("--patient goes with neither --device nor --person")
    needed = needed or source["device"] or source["patient"] is not None
    own, database = settings.state_path / CLINIC_FILE, source["database"] or settings.clinic.database
    if database is None and (needed or (own.exists() and not (settings.state_path / DATABASE_FILE).exists())):
        database = str(own)
    if database is None:
        yield None
        return
    try:
        from laughline.clinic.archive import Archive
        from laughline.clinic.database import open_clinic
        from laughline.clinic.register import require_patient
    except ModuleNotFoundError as error:
        raise missing_extra("fleet", error) from error
    with open_clinic(database, create=False) as engine:
        if source["patient"] is not None:
            with engine.connect() as connection:
                source["patient"] = require_patient(
                    connection, source["patient"]
                ).code  # in its own letter case
        yield Archive(engine)


def _snapshots(
    settings: Settings,
    archive: "Archive | None",
    device: str | None,
    person: str | None,
    *,
    names: bool = False,
    study: bool = False,
) -> Iterable[DeviceSnapshot]:
    if archive is not None:
        everyone = (snapshot for name in archive.names() for snapshot in archive.snapshots(name))
        snapshots: Iterable[DeviceSnapshot] = archive.snapshots(device) if device else everyone
        is_known = person is None or archive.knows(person)
    else:
        if settings.state_dir is not None:
            require_state(settings.state_path)
        snapshots = [read_snapshot(settings, names=names, study=study)]
        with read_store(settings.state_path) as connection:
            known = people.find_person(connection, person) if person else None
        is_known, person = person is None or known is not None, known.pseudonym if known else person
    if not is_known:
        raise InputError(f"there is no person {person!r} here")
    return snapshots if person is None else (snapshot.of_person(person) for snapshot in snapshots)


def _emit(out: Path | None, write: Callable[[TextIO], None], *, private: bool = False) -> None:
    if out is None:
        write(cast(TextIO, click.open_file("-", "w", encoding="utf-8")))
        return
    with text_file(out, private=private, durable=True) as file:  # so that a USB stick may be pulled out
        write(file)


def _report_cohort(
    archive: "Archive", request: Request, out: Path | None, *, with_devices: bool, as_json: bool
) -> None:
    from laughline.clinic.overviews import cohort
    from laughline.clinic.parallel import in_parallel

    rows = by_urgency(cohort(archive, request))
    if out is not None:  # the cohort page comes first, so that it can be read at once
        write_cohort(out, rows, request, links=with_devices, unknown_refused=archive.refused_from_strangers())
        write = partial(write_device_page, out, partial(archive.findings, request=request))
        in_parallel(write, [row.name for row in rows if with_devices])
    if as_json:
        echo_json(rows)
        return
    click.echo(cohort_sentence(rows))
    for row in rows:
        if row.findings:
            click.echo(printable(f"{STATUSES[row.status]:8} {row.name}: {' '.join(row.findings)}"))
    if not all(row.has_laugh_model for row in rows):
        click.echo(NO_LAUGH_MODEL)
    if out is not None:
        click.echo(f"Wrote {click.format_filename(out)}")
