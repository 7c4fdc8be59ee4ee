"""`laughline measure`: a site's recordings as a table, a comparison of groups, or past checks."""

from pathlib import Path

import click

from laughline.data.errors import InputError, ModelError
from laughline.data.wording import count
from laughline.screening.screener import Screener, find_screener
from laughline.terminal.options import PATH, database_option
from laughline.terminal.speech_options import language_option, text_option
from laughline_export.cli import options
from laughline_export.cli.sources import source_options
from laughline_export.data.cohort_source import CohortSource
from laughline_export.data.manifest import Manifest, read_manifest
from laughline_export.data.readers import READERS
from laughline_export.data.syllables import SyllableReader
from laughline_export.screening.comparison import compare_groups
from laughline_export.screening.finished import screening_model
from laughline_export.screening.measurement import Measured, measure_recordings, with_manifest_columns
from laughline_export.screening.past_visits import past_visits, read_days, read_states
from laughline_export.screening.predictions import write_rows

_FILE = click.Path(path_type=Path, dir_okay=False, writable=True)
_SUMMARY_COLUMNS, _STUDY_COLUMNS = ("subject", "label"), ("subject", "date")


@click.command()
@click.argument("manifest", type=PATH)
@click.option("--out", type=_FILE, metavar="FILE", help="Write a CSV file with a row for each recording.")
@click.option("--summary", type=_FILE, metavar="FILE", help="Write one of patients against controls.")
@click.option("--store-as", "study", metavar="NAME", help="Store them at the clinic, as this study's checks.")
@click.option("--yes", "-y", is_flag=True, help="Go ahead even if that deletes some of its earlier checks.")
@database_option
@click.option("--model", "named", multiple=True, metavar="KIND|DIR", help="One to score with; repeatable.")
@click.option(
    "--task",
    "stated",
    type=options.choice(*READERS, "reading", "talk", "syllables"),
    help="Where no row says.",
)
@language_option
@text_option
@source_options("recordings")
@options.parallel_options
def measure(
    source: CohortSource,
    manifest: Path,
    out: Path | None,
    summary: Path | None,
    study: str | None,
    yes: bool,
    named: tuple[str, ...],
    stated: str | None,
) -> None:
    """Measure and score each recording.

    MANIFEST is a table with a path, and optionally a subject, label, task, language, text, date and
    medication. A recording with no task is measured as speech, a vowel or a laugh, whichever it sounds
    like.
    """
    if not (out or summary or study):
        raise click.UsageError("give --out FILE, --summary FILE or --store-as NAME")
    required = ["path", *(_SUMMARY_COLUMNS if summary else ()), *(_STUDY_COLUMNS if study else ())]
    listed = read_manifest(manifest, required=list(dict.fromkeys(required)), allow_missing=True)
    _prepare_files(listed, [file for file in (out, summary) if file])
    is_by_person, database = bool(summary or study), source.database or source.settings.clinic_database
    states = read_states(listed.table) if is_by_person else {}
    days, notes = read_days(listed.table) if study else ({}, [])
    if is_by_person and "medication" not in listed.table:
        notes.append("The manifest has no `medication` column, so ON and OFF recordings are not told apart.")
    if study:
        from laughline_export.cli import past_checks

        past_checks.check_study(database, listed, study)
    filled = listed.with_default_task(stated) if stated else listed
    measured, screeners = _measure(source, filled.with_default_speech(source.language, source.text), named)

    used_ids = {each.row["model"] for each in measured if each.row["screening_score"] is not None}
    warnings = [
        note for each in screeners if each.model and each.model.id in used_ids for note in each.warnings
    ]
    for note in dict.fromkeys([*listed.table.left_out, *notes, *warnings]):
        click.echo(f"! {note}", err=True)
    if out:
        write_rows(out, with_manifest_columns(measured, listed.table))
        scored = sum(each.row["screening_score"] is not None for each in measured)
        click.echo(f"Wrote {len(measured)} recordings to {out}; {scored} have a score.")
    if summary:
        write_rows(summary, rows := compare_groups(measured, states))
        click.echo(f"Wrote {count(len(rows), 'comparison')} of patients with controls to {summary}.")
    if study:
        past_checks.store_study(database, listed, study, past_visits(measured, days, states), yes=yes)
    if is_by_person and (unfit := sum(each.row["problem"] is not None for each in measured)):
        click.echo(f"{count(unfit, 'recording')} could not be used; the `problem` column of --out says why.")
    if errors := [each.row["error"] for each in measured if each.row["error"]]:
        raise InputError(f"{len(errors)} could not be read, and the `error` column says why. {errors[0]}")


def _prepare_files(listed: Manifest, files: list[Path]) -> None:
    """Fail now, and not after the measuring, if a file cannot or must not be written."""
    taken = {each.resolve() for each in (listed.path, *(each.path for each in listed.recordings))}
    for file in files:
        if file.resolve() in taken:
            raise InputError(f"{file}: this is one of the inputs, or the other output; give it another name")
        if file.suffix.lower() in (".xlsx", ".xls"):
            raise InputError(f"{file}: the table is written as CSV, so end its name in .csv")
        taken.add(file.resolve())
        file.parent.mkdir(parents=True, exist_ok=True)


def _measure(
    source: CohortSource, listed: Manifest, named: tuple[str, ...]
) -> tuple[list[Measured], list[Screener]]:
    models = [screening_model(which, source.settings.state_path) for which in named]
    if len({model.card.kind for model in models} & set(READERS)) < len(models):
        raise ModelError("--model takes at most one laugh model, one vowel model and one speech model")
    screeners = {kind: find_screener(kind, source.settings.state_path, models) for kind in READERS}
    readers = {kind: source.model_reader(kind, screener.model) for kind, screener in screeners.items()}
    readers["syllables"], screeners["syllables"] = SyllableReader(), Screener()
    return measure_recordings(listed, readers, screeners), list(screeners.values())
