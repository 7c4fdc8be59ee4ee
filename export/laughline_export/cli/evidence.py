"""`laughline validate` and `laughline measure`: finished models, on a site's own recordings."""

from pathlib import Path

import click

from laughline.data.errors import InputError, ModelError
from laughline.screening.screener import find_screener
from laughline.terminal.options import PATH
from laughline_export.cli import options
from laughline_export.cli.sources import LAUGH_OPTIONS, SPEECH_OPTIONS, source_options
from laughline_export.data.cohort_source import CohortSource
from laughline_export.data.manifest import read_manifest
from laughline_export.data.readers import READERS
from laughline_export.evaluation.threshold import TARGET_SPECIFICITY
from laughline_export.report.page import publish
from laughline_export.report.validation import validation_report, verdict
from laughline_export.screening.finished import score_people, screening_model
from laughline_export.screening.measurement import measure_recordings
from laughline_export.screening.predictions import write_rows
from laughline_export.screening.validation import (
    validate_model,
)

_FILE = click.Path(path_type=Path, dir_okay=False, writable=True)


@click.command(context_settings=options.SHOW_DEFAULTS)
@options.manifest_argument
@click.option("--model", "which", required=True, metavar="KIND|DIR", help="A folder, or the kind in use.")
@click.option(
    "--specificity",
    type=click.FloatRange(0.5, 0.99),
    default=TARGET_SPECIFICITY,
    help="The share of healthy people that a new cut-off is to clear.",
)
@source_options("database", "labels", *LAUGH_OPTIONS, *SPEECH_OPTIONS)
@options.run_options
def validate(
    source: CohortSource,
    manifest: Path | None,
    which: str,
    specificity: float,
    out: Path,
    seed: int,
    as_json: bool,
) -> None:
    """Test a finished model on this site's people, or set its cut-off from 20 or more healthy ones.

    MANIFEST is a table of path, subject and label (pd or control), of people whom the model never learnt
    from. DIR gets report.html, results.json, predictions.csv, and the model with its new evidence.
    """
    model, listed = screening_model(which, source.settings.state_path), source.read(manifest)
    out.mkdir(parents=True, exist_ok=True)  # fail now, and not after the measuring
    scored = score_people(model, source, listed)
    results = validate_model(model, scored, out, specificity=specificity, seed=seed)
    lines = [results["summary"], results["abstentions"]["summary"], verdict(results)]
    click.echo(publish(out, validation_report(results), results, *lines, as_json=as_json))
    if as_json or results["labels"] != "real":
        return
    if results["standing"] != "unvalidated":
        click.echo(f"On a device, run: laughline models install {out}")
    elif model.card.standing != "unvalidated":
        click.echo(f"Devices that have this model still score with it. To stop them, install {out} there.")


@click.command()
@click.argument("manifest", type=PATH)
@click.option("--out", type=_FILE, required=True, metavar="FILE", help="The CSV file to write.")
@click.option("--model", "named", multiple=True, metavar="KIND|DIR", help="One to score with; repeatable.")
@click.option("--task", "stated", type=options.choice(*READERS, "reading", "talk"), help="Where no row says.")
@source_options("recordings")
@options.parallel_options
def measure(
    source: CohortSource, manifest: Path, out: Path, named: tuple[str, ...], stated: str | None
) -> None:
    """Write a row of measures and a score for each recording.

    MANIFEST is a table with a path, and optionally a subject, label, task and language. A recording with
    no task is measured as speech, a vowel or a laugh, whichever it sounds like.
    """
    models = [screening_model(which, source.settings.state_path) for which in named]
    listed = read_manifest(manifest, required=["path"], allow_missing=True)
    if len({model.card.kind for model in models} & set(READERS)) < len(models):
        raise ModelError("--model takes at most one laugh model, one vowel model and one speech model")
    if out.resolve() in {each.resolve() for each in (manifest, *(each.path for each in listed.recordings))}:
        raise InputError(f"{out}: this is one of the inputs; give --out another name")
    if stated:
        listed = listed.with_default_task(stated)
    screeners = {kind: find_screener(kind, source.settings.state_path, models) for kind in READERS}
    readers = {kind: source.model_reader(kind, screener.model) for kind, screener in screeners.items()}
    out.parent.mkdir(parents=True, exist_ok=True)
    rows = measure_recordings(listed, readers, screeners)
    write_rows(out, rows)
    used_ids = {row["model"] for row in rows}
    used = [each for each in screeners.values() if each.model and each.model.id in used_ids]
    for note in dict.fromkeys([*listed.notes, *(warning for each in used for warning in each.warnings)]):
        click.echo(f"! {note}", err=True)
    scored = sum(row["screening_score"] is not None for row in rows)
    click.echo(f"Wrote {len(rows)} recordings to {out}; {scored} have a score.")
    if errors := [row["error"] for row in rows if row["error"]]:
        raise InputError(f"{len(errors)} could not be read, and the `error` column says why. {errors[0]}")
