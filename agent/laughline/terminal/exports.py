"""Prints or saves a report or an export, for a device and a clinic alike."""

from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple, TextIO, cast

import click

from laughline.analysis.findings import Findings
from laughline.data.period import ALL_TIME, Period
from laughline.data.snapshot import DeviceSnapshot
from laughline.reports import csv, fhir, jsonl
from laughline.reports.dictionary import write_dictionary
from laughline.reports.files import text_file, write_bundles, write_page
from laughline.reports.html.pages import patient_page
from laughline.reports.summary import summarise
from laughline.terminal.options import echo_json

WRITERS = {"csv": csv.write_csv, "jsonl": jsonl.write_lines, "fhir": fhir.write_fhir}


class Selection(NamedTuple):
    """Whose data was asked for, and of which days."""

    first: date | None
    last: date | None
    person: str | None
    device: str | None
    patient: str | None

    @property
    def period(self) -> Period:
        return Period(self.first or ALL_TIME.first, self.last or ALL_TIME.last)


def show_report(found: Findings, out: Path | None, *, as_json: bool, private: bool = False) -> None:
    """Print the summary, and with `out` write the page."""
    if out is not None:
        write_page(out, patient_page(found), private=private)
    if as_json:
        echo_json(summarise(found))
        return
    click.echo(summarise(found).text())
    if out is not None:
        click.echo(f"Wrote {click.format_filename(out)}")


def write_export(
    snapshots: Iterable[DeviceSnapshot], period: Period, form: str, out: Path | None, *, private: bool = False
) -> None:
    """Write snapshots in one of the WRITERS' formats. A CSV file gets its dictionary beside it."""
    is_plain_file = out is not None and (out.is_file() or not out.exists())
    if form == "fhir" and out is not None and is_plain_file and out.suffix.lower() != ".ndjson":
        paths = write_bundles(out, fhir.fhir_bundles(snapshots, period))
        if len(paths) > 1:
            last = click.format_filename(paths[-1])
            click.echo(f"Wrote {len(paths):,} bundles, the last to {last}", err=True)
        return
    write_text(out, lambda file: WRITERS[form](snapshots, period, file), private=private)
    if form == "csv" and out is not None and is_plain_file:
        write_text(out.with_suffix(".dictionary.csv"), write_dictionary)


def write_text(out: Path | None, write: Callable[[TextIO], None], *, private: bool = False) -> None:
    """Have `write` fill a file, or with None the standard output."""
    if out is None:
        write(cast(TextIO, click.open_file("-", "w", encoding="utf-8")))
        return
    with text_file(out, private=private, durable=True) as file:  # so that a USB stick may be pulled out
        write(file)
