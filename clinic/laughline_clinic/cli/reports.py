"""What `laughline report` and `export` do with a clinic's database."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
from sqlalchemy import Engine

from laughline.analysis.findings import Request
from laughline.data.errors import InputError
from laughline.data.scores import NO_LAUGH_MODEL
from laughline.data.wording import printable
from laughline.reports.files import write_cohort, write_device_page
from laughline.reports.html.cohort import STATUSES, by_urgency, cohort_sentence
from laughline.terminal.exports import Selection, show_report, write_export, write_text
from laughline.terminal.options import echo_json
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.archive import Archive, stores_holding
from laughline_clinic.register.patients import require_patient
from laughline_clinic.review import exports
from laughline_clinic.review.findings import home_findings, patient_findings
from laughline_clinic.review.overviews import cohort
from laughline_clinic.review.parallel import in_parallel


def report_clinic(
    database: str,
    selection: Selection,
    request: Request,
    out: Path | None,
    *,
    cohort_only: bool,
    as_json: bool,
) -> None:
    """Report on one patient, one device, or the whole cohort."""
    if selection.person and selection.device is None:
        raise click.UsageError("at a clinic, --person needs --device")
    with _opened(database, selection) as (engine, patient):
        archive = Archive(engine)
        if patient is not None:
            found = patient_findings(archive, patient, request)
            if found is None:
                raise InputError(f"nothing of {patient}'s has arrived; is their device assigned?")
            show_report(found, out, as_json=as_json)
        elif selection.device is not None:
            show_report(
                home_findings(archive, selection.device, request, selection.person), out, as_json=as_json
            )
        else:
            _report_cohort(archive, request, out, with_devices=not cohort_only, as_json=as_json)


def export_clinic(
    database: str, selection: Selection, form: str, table: str | None, out: Path | None
) -> None:
    """Export one of the two tables for analysis, or every value."""
    with _opened(database, selection) as (engine, patient):
        device, person = selection.device, selection.person
        if table:
            request = Request(now=time.time(), first=selection.first, last=selection.last)
            write_text(
                out, partial(exports.write_table, engine, table, request, device=device, patient=patient)
            )
            return
        archive = Archive(engine, period=selection.period)
        if person or (form == "jsonl" and not patient):  # whole stores, which another clinic can collect
            snapshots = exports.as_received(archive, device=device, person=person)
        else:
            read = exports.placed if form == "jsonl" else exports.every_value
            snapshots = read(archive, device=device, patient=patient)
        write_export(snapshots, selection.period, form, out)


@contextmanager
def _opened(database: str, selection: Selection) -> Iterator[tuple[Engine, str | None]]:
    """Yield the database, and the chosen patient's code in its own letter case."""
    with open_clinic(database, create=False) as engine:
        with engine.connect() as connection:
            code = None if selection.patient is None else require_patient(connection, selection.patient).code
            if selection.person is not None and not stores_holding(connection, selection.person):
                raise InputError(f"there is no person {selection.person!r} here")
        yield engine, code


def _report_cohort(
    archive: Archive, request: Request, out: Path | None, *, with_devices: bool, as_json: bool
) -> None:
    rows = by_urgency(cohort(archive, request))
    if out is not None:  # the cohort page comes first, so that it can be read at once
        write_cohort(out, rows, request, links=with_devices, unknown_refused=archive.refused_from_strangers())
        write = partial(write_device_page, out, partial(home_findings, archive, request=request))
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
