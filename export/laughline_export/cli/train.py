"""`laughline train`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from laughline.data.errors import InputError
from laughline.data.wording import listed
from laughline.models.card import read_card
from laughline.terminal.cards import describe_model
from laughline.terminal.options import PATH, echo_json
from laughline_export.cli import options, sources
from laughline_export.cli.detector import train_detector
from laughline_export.cli.voiceprint import train_voice
from laughline_export.data import telephone
from laughline_export.data.cohort import Cohort
from laughline_export.data.cohort_source import CohortSource
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import ORIGINS, Manifest
from laughline_export.data.readers import COPIES
from laughline_export.data.responses import read_responses
from laughline_export.data.runs import TABLE_KIND, Runs
from laughline_export.data.sources import read_source
from laughline_export.data.speech import SpeechReader
from laughline_export.data.vowels import VowelReader, share_to_probe
from laughline_export.screening.combined import train_combined
from laughline_export.screening.ensemble import LEARNERS
from laughline_export.screening.plan import TrainingPlan
from laughline_export.screening.predictions import PREDICTIONS_FILE
from laughline_export.screening.train import train_model

_TABLE_CAVEAT = "Scores only rows in its table's format, whose scales are not those of measures from audio."

_plan_options = options.stacked(
    click.option(
        "--learner",
        "learners",
        type=options.choice(*LEARNERS),
        multiple=True,
        help="A member of the ensemble, in place of the usual ones; repeatable.",
    ),
    click.option("--repeats", type=click.IntRange(1, 100), help="Of the nested folds."),
    click.option(
        "--sensitivity", type=click.FloatRange(0.5, 1), default=TrainingPlan.sensitivity, help="The aim."
    ),
    options.trees_and_permutations(TrainingPlan.trees, TrainingPlan.permutations),
    click.option("--name", help="What reports call the model."),
    click.option("--credit", "credits", multiple=True, metavar="TEXT", help="Who collected the data."),
    click.option("--terms", help="The terms on which the model may be used."),
    options.run_options,
)
_copies_option = click.option("--copies", type=click.IntRange(0, 50), help="Augmented copies of each sound.")


@click.group(context_settings=options.SHOW_DEFAULTS)
def train() -> None:
    """Train, evaluate and export one model."""


train.add_command(train_detector)
train.add_command(train_voice)


@train.command()
@sources.laugh_options
@click.option("--augment/--no-augment", default=True, help="Also learn from simulated rooms and microphones.")
@click.option(
    "--rooms", type=PATH, metavar="FOLDER", help="Measured impulse responses, to learn from as well."
)
@_plan_options
def laugh(
    read: Callable[[LaughReader], Cohort],
    reader: LaughReader,
    augment: bool,
    rooms: Path | None,
    out: Path,
    as_json: bool,
    **plan: Any,
) -> None:
    """Train the laugh screening model on a cohort.

    MANIFEST is a CSV or xlsx table of path, subject and label (pd or control), and optionally sex, age, site
    and updrs. An EXPORT is a file from `laughline consent export`.
    """
    if rooms and not augment:
        raise InputError("--no-augment plays laughs in no room, so leave out either that or --rooms")
    responses = read_responses(rooms) if rooms else ()
    reader = replace(reader, copies=COPIES["laugh"] if augment else 0, prosody=True, responses=responses)
    _train([read(reader)], TrainingPlan(**plan), out, as_json)


@train.command()
@click.argument("path", type=PATH, metavar="[INPUT]", required=False)
@sources.source_options("database", "labels")
@_copies_option
@_plan_options
def vowel(
    source: CohortSource,
    path: Path | None,
    copies: int | None,
    out: Path,
    as_json: bool,
    **choices: Any,
) -> None:
    """Train a model that screens sustained vowels.

    INPUT is a manifest of path, subject and label (pd or control), and optionally age, sex and site;
    or the paper's UCI table, whose model scores only rows of that format.
    """
    if path and telephone.is_corpus(path):
        raise InputError(
            f"{path}: give a manifest of the site's own recordings, with `path`, `subject` and `label`. "
            "A model from Prior et al.'s telephone calls is wrong on other people"
        )
    found = read_source(path, ORIGINS[source.labels]) if path and not source.database else source.read(path)
    plan = TrainingPlan(**choices)
    if isinstance(found, Runs):
        return _train(
            [found.cohort(ORIGINS[source.labels])], replace(plan, caveats=(_TABLE_CAVEAT,)), out, as_json
        )
    copies = COPIES["vowel"] if copies is None else copies
    takes = len(found.of_sound("vowel").recordings) if isinstance(found, Manifest) else 0
    reader = VowelReader(copies, plan.seed, source.detector, share_to_probe(takes))
    return _train([source.cohort(found, reader)], plan, out, as_json)


@train.command()
@options.manifest_argument
@sources.source_options("database", "labels", *sources.SPEECH_OPTIONS)
@_plan_options
def speech(source: CohortSource, manifest: Path | None, out: Path, as_json: bool, **plan: Any) -> None:
    """Train a model that screens reading or talk, with a cut-off for one task, language and text.

    MANIFEST has path, subject and label (pd or control), and optionally task, language, text, age, sex and
    site.
    """
    _train([source.cohort(source.read(manifest), SpeechReader())], TrainingPlan(**plan), out, as_json)


@train.command()
@options.manifest_argument
@sources.source_options("database", "labels", *sources.LAUGH_OPTIONS, *sources.SPEECH_OPTIONS)
@_copies_option
@_plan_options
def combined(
    source: CohortSource,
    manifest: Path | None,
    copies: int | None,
    out: Path,
    as_json: bool,
    **plan: Any,
) -> None:
    """Train a model for each of laughs, vowels and speech, and one that combines their scores.

    MANIFEST has path, subject, label and task, with two or three kinds of sound from the same people.
    """
    _train(source.parts(source.read(manifest), plan["seed"], copies), TrainingPlan(**plan), out, as_json)


def _train(parts: list[Cohort], plan: TrainingPlan, out: Path, as_json: bool) -> None:
    for note in dict.fromkeys(note for part in parts for note in part.notes):
        click.echo(note, err=True)
    out.mkdir(parents=True, exist_ok=True)  # fail now, and not after the training
    model = train_combined(parts, plan, out) if len(parts) > 1 else train_model(parts[0], plan, out)
    card = model.card
    if as_json:
        echo_json(
            {"id": model.id, "directory": str(out), "evaluation": card.evaluation, "warnings": card.warnings}
        )
    elif card.kind == TABLE_KIND:
        click.echo(
            f"{describe_model(model)}\n\nTo use it, run: laughline study score-table TABLE --model {out}"
        )
    else:
        folders = [*(out / part.inputs.kind for part in parts), out] if len(parts) > 1 else [out]
        named = (
            f"{out / PREDICTIONS_FILE} has each person's held-out score. It names them, so keep it private."
        )
        click.echo(f"{describe_model(model)}\n\n{named}\n{_next_steps(folders)}")


def _next_steps(folders: list[Path]) -> str:
    if failed := [str(folder) for folder in folders if read_card(folder).failed_in_training]:
        return f"A device would give no score with {listed(failed)}, which did not beat chance."
    return "On a device, run:" + "".join(f"\n  laughline models install {folder}" for folder in folders)
