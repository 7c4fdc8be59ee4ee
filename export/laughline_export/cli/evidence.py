"""`laughline validate`: a finished model, on a site's own recordings."""

from pathlib import Path

import click

from laughline_export.cli import options
from laughline_export.cli.sources import LAUGH_OPTIONS, SPEECH_OPTIONS, source_options
from laughline_export.data.cohort_source import CohortSource
from laughline_export.evaluation.threshold import TARGET_SPECIFICITY
from laughline_export.report.page import publish
from laughline_export.report.validation import validation_report, verdict
from laughline_export.screening.finished import score_people, screening_model
from laughline_export.screening.validation import (
    validate_model,
)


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
