"""`laughline study`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from laughline.models.model import Model
from laughline.terminal.options import PATH, echo_json, json_option
from laughline_export.cli import options, sources
from laughline_export.data.cohort import Cohort
from laughline_export.data.cohort_source import CohortSource
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import read_manifest
from laughline_export.data.runs import TABLE_KIND, Runs, measured_runs
from laughline_export.data.sources import read_source
from laughline_export.papers.combination import combination_report, study_if_combinable
from laughline_export.papers.laugh import sections as laugh_sections
from laughline_export.papers.laugh import study as laugh_study
from laughline_export.papers.laugh.experiments import StudyProtocol
from laughline_export.papers.updrs import sections as updrs_sections
from laughline_export.papers.updrs import study as updrs_study
from laughline_export.papers.updrs.visits import read_visits
from laughline_export.papers.vowel import sections as vowel_sections
from laughline_export.papers.vowel import study as vowel_study
from laughline_export.papers.vowel.repeated import Design
from laughline_export.papers.vowel.table_scores import score_table
from laughline_export.report.page import estimate, publish
from laughline_export.screening.combined import assess_combination
from laughline_export.screening.plan import TrainingPlan

_VECTORS = click.IntRange(100, 200_000)


@click.group(context_settings=options.SHOW_DEFAULTS)
def study() -> None:
    """Run a paper's experiments, and write report.html and results.json."""


@study.command()
@sources.laugh_options
@click.option("--folds", type=click.IntRange(2), default=StudyProtocol.folds, help="Of the cross-validation.")
@options.trees_and_permutations(StudyProtocol.trees, StudyProtocol.permutations)
@click.option(
    "--gaussian-vectors", type=_VECTORS, default=StudyProtocol.gaussian_vectors, help="How many to draw."
)
@click.option("--full", is_flag=True, help="Run every table under the Gaussian protocol too; it takes hours.")
@options.run_options
def laugh(
    read: Callable[[LaughReader], Cohort], reader: LaughReader, out: Path, as_json: bool, **sizes: Any
) -> None:
    """Run the laughter paper's study on a cohort. It takes the same input as `train laugh`."""
    settings = reader.settings
    cohort = read(replace(reader, studied=laugh_study.study_settings(settings)))
    out.mkdir(parents=True, exist_ok=True)  # fail now, and not after the study
    results = laugh_study.run_study(cohort, settings, StudyProtocol(settings.bank, **sizes))
    lines = ["{}: AUC per person {} ({})".format(cohort.description, *estimate(results["per_person"], "auc"))]
    click.echo(publish(out, laugh_sections.study_report(results), results, *lines, as_json=as_json))


@study.command()
@options.input_argument
@click.option("--repeats", type=click.IntRange(1, 1000), default=Design.repeats, help="Of the 4 folds.")
@click.option("--shuffles", type=click.IntRange(1, 1000), default=20, help="Of the labels, for the control.")
@sources.source_options(*sources.LAUGH_OPTIONS, *sources.SPEECH_OPTIONS)
@options.run_options
def vowel(
    source: CohortSource, path: Path, repeats: int, shuffles: int, out: Path, seed: int, as_json: bool
) -> None:
    """Run the gradient-boosting paper's study, with its controls. INPUT is as for `train vowel`.

    If a manifest's `task` column gives the same people several kinds of sound, it tests their combination.
    """
    found = read_source(path)
    out.mkdir(parents=True, exist_ok=True)
    combination = None
    if not isinstance(found, Runs) and "task" in found.table:
        combination = study_if_combinable(source, read_manifest(path), TrainingPlan(seed=seed))
    runs = found if isinstance(found, Runs) else measured_runs(found)
    results = vowel_study.run_study(runs, Design(repeats, seed=seed), shuffles=shuffles)
    lines = [f"{label:<30}AUC {results[name]['auc']:.3f}" for name, label in vowel_sections.ESTIMATES.items()]
    if combination:
        results["combined"] = combination
        lines.append(combination["summary"])
    click.echo(publish(out, vowel_sections.study_report(results), results, *lines, as_json=as_json))


@study.command()
@options.input_argument
@options.run_options
def updrs(path: Path, out: Path, seed: int, as_json: bool) -> None:
    """Estimate UPDRS from the voice, against the mean and against a person's first visit.

    INPUT is the UCI telemonitoring table, or a manifest of vowels with path, subject, updrs or motor_updrs,
    and visit, day or date.
    """
    results = updrs_study.run_study(read_visits(path), seed=seed)
    lines = [updrs_sections.verdict(target, results[target]) for target in results["targets"]]
    click.echo(publish(out, updrs_sections.study_report(results), results, *lines, as_json=as_json))


@study.command()
@options.manifest_argument
@sources.source_options("database", *sources.LAUGH_OPTIONS, *sources.SPEECH_OPTIONS)
@options.run_options
def combined(source: CohortSource, manifest: Path | None, out: Path, seed: int, as_json: bool) -> None:
    """Test whether several kinds of sound together beat each alone. MANIFEST is as for `train combined`."""
    parts = source.parts(source.read(manifest), seed)
    out.mkdir(parents=True, exist_ok=True)
    found = assess_combination(parts, TrainingPlan(seed=seed))[0]
    report = combination_report(found, parts[0])
    click.echo(publish(out, report, {"combined": found}, found["summary"], as_json=as_json))


@study.command("score-table")
@click.argument("table", type=PATH)
@click.option("--model", "folder", type=PATH, required=True, metavar="DIR", help="One trained on the table.")
@json_option
def study_score_table(table: Path, folder: Path, as_json: bool) -> None:
    """Score the people in a table of the vowel paper's format."""
    model = Model(folder, TABLE_KIND)
    people = score_table(table, model)
    if as_json:
        echo_json({"people": people, "model": model.id, "notes": model.card.warnings})
        return
    for person in people:
        click.echo(f"{person['subject']}\t{person['abstained'] or format(person['screening_score'], '.2f')}")
    click.echo("\n".join(f"! {warning}" for warning in model.card.warnings), err=True)
