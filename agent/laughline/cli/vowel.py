"""`laughline vowel`."""

import time
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import click
import msgspec

from laughline.audio.files import read_file
from laughline.cli.options import PATH, echo_json, json_option, model_option, settings_options
from laughline.errors import InputError, ModelError
from laughline.scoring.model import Model
from laughline.scoring.registry import find_model
from laughline.service.ear import Ear
from laughline.service.replay import Playback
from laughline.settings import Settings
from laughline.store.database import open_store
from laughline.store.people import add_checks, find_person, new_id
from laughline.store.records import Check
from laughline.voice.catalogue import CLINICAL_MEASURES, PLAIN_MEASURES, Measure
from laughline.voice.combination import combined_score
from laughline.voice.problems import ADVICE
from laughline.voice.screening import Assessment, assess
from laughline.voice.takes import MAX_TAKE_S

MAX_TAKES = 20
FILES_MICROPHONE = "files"  # never pooled with a device's own microphone
_UNIT_SIGNS = {"{semitone}": "semitones", "us": "µs", "1": ""}


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@model_option
@click.option(
    "--laughs", multiple=True, type=PATH, metavar="FILE", help="The same person's laughs; repeatable."
)
@click.option("--person", metavar="NAME", help="Whose check to store it as; they must have consented.")
@click.option("--all", "every_measure", is_flag=True, help="Show every plain measure.")
@json_option
@settings_options
def vowel(
    files: tuple[Path, ...],
    models: tuple[Path, ...],
    laughs: tuple[Path, ...],
    person: str | None,
    every_measure: bool,
    as_json: bool,
    settings: Settings,
) -> None:
    """Measure and score one person's sustained vowels: three takes of “aah” are best, and one works.

    With --state-dir, the score and the plain measures are stored. Otherwise nothing is.
    """
    storing = click.get_current_context().params["state_dir"] is not None
    if person is not None and not storing:
        raise click.UsageError("--person says whose check is stored, so it needs --state-dir")
    if len(files) > MAX_TAKES:
        raise InputError(f"{len(files)} files is over the limit of {MAX_TAKES}; give one person's takes")
    state, given = settings.state_path, _by_role(models)
    model = given.get("vowel") or find_model("vowel", state)
    found = assess([read_file(file, max_seconds=MAX_TAKE_S) for file in files], model)
    result = _result(files, found, model)
    if laughs:
        result |= _with_laughs(laughs, result, given, state)
    if storing:
        _store(state, found, model, person)
    if as_json:
        echo_json(result)
    else:
        click.echo(_table(found, PLAIN_MEASURES if every_measure else CLINICAL_MEASURES))
        click.echo(_verdict(result) + "\nStored." * storing)


def _by_role(folders: tuple[Path, ...]) -> dict[str, Model]:
    """A model of any other kind is taken as the vowel model, to be refused with its reason."""
    given: dict[str, Model] = {}
    for model in map(Model, folders):
        role = model.card.kind if model.card.kind in ("laugh", "combined") and len(folders) > 1 else "vowel"
        if role in given:
            raise ModelError(f"{model.directory}: --model was given two {role} models")
        given[role] = model
    return given


def _result(files: tuple[Path, ...], found: Assessment, model: Model | None) -> dict[str, Any]:
    return {
        "takes": [
            {"path": click.format_filename(file), **msgspec.to_builtins(take)}
            for file, take in zip(files, found.takes, strict=True)
        ],
        "screening_score": found.screening_score,
        "abstained": found.abstained,
        "problem": found.problem,
        "model": model and model.id,
        "threshold": model and model.card.threshold,
        "evidence": model and model.card.evaluation.get("summary"),
        "notes": model.card.warnings if model else [],
    }


def _with_laughs(
    files: tuple[Path, ...], result: dict[str, Any], given: dict[str, Model], state: Path
) -> dict[str, Any]:
    ear = Ear(state, (given["laugh"].directory,) if "laugh" in given else ())
    if ear.faults:
        raise ModelError("; ".join(ear.faults.values()))
    heard = [score for file in files for _, score in Playback(file, ear)]
    scores = [score.value for score in heard if score and score.value is not None]
    laugh_score, combiner = (
        fmean(scores) if scores else None,
        given.get("combined") or find_model("combined", state),
    )
    combined = combined_score(
        combiner,
        laugh=(ear.screener.model.id if ear.screener else "", laugh_score),
        vowel=(result["model"], result["screening_score"]),
    )
    combiner_notes = combiner.card.warnings if combiner and combined is not None else []
    return {
        "laughs": {"found": len(heard), "scored": len(scores), "screening_score": laugh_score},
        "combined_score": combined,
        "notes": list(dict.fromkeys([*result["notes"], *ear.notes, *combiner_notes])),
    }


def _store(state: Path, found: Assessment, model: Model | None, name: str | None) -> None:
    with open_store(state) as connection:
        person = None if name is None else find_person(connection, name)
        if name is not None and person is None:
            raise InputError(f"nobody called {name} has consented here; see `laughline consent --help`")
        check = Check(
            id=new_id(),
            pseudonym=person.pseudonym if person else None,
            at=int(time.time()),
            clock_trusted=True,
            kind="vowel",
            microphone=FILES_MICROPHONE,
            n=sum(take.holds_vowel for take in found.takes),
            measures=found.plain_measures,
            model=model.id if model else None,
            score=found.screening_score,
            score_n=len(found.take_scores),
            score_sd=stdev(found.take_scores) if len(found.take_scores) > 1 else None,
            abstained=found.abstained,
        )
        add_checks(connection, [check], models=[model] if model else [])


def _table(found: Assessment, measures: tuple[Measure, ...]) -> str:
    width = max(len(measure.label) for measure in measures)
    lines = [" " * width + "".join(f"{f'take {n + 1}':>9}" for n in range(len(found.takes)))]
    for measure in measures:
        values = (take.measures[measure.name] for take in found.takes)
        cells = "".join(f"{'-':>9}" if value is None else f"{value:9.2f}" for value in values)
        lines.append(
            f"{measure.label:<{width}}{cells}  {_UNIT_SIGNS.get(measure.unit, measure.unit)}".rstrip()
        )
    lines.append("")
    for number, take in enumerate(found.takes, 1):
        if take.problem and len(found.takes) > 1:
            lines.append(f"Take {number} was not used. {ADVICE[take.problem]}")
    return "\n".join(lines)


def _verdict(result: dict[str, Any]) -> str:
    score = result["screening_score"]
    lines = [f"No score. {result['abstained']}"]
    if score is not None:
        side = "at or above" if score >= result["threshold"] else "below"
        lines = [f"Screening score {score:.2f}, {side} the threshold of {result['threshold']:.2f}."]
        lines += filter(None, [result["evidence"]])
    if laughs := result.get("laughs"):
        value = "none" if laughs["screening_score"] is None else f"{laughs['screening_score']:.2f}"
        lines.append(f"Laugh score: {value}, from {laughs['scored']} of the {laughs['found']} laughs found.")
        lines.append(
            "No combined score: that needs both scores, and a model that was trained on the two together."
            if result["combined_score"] is None
            else f"Combined score {result['combined_score']:.2f}."
        )
    if score is not None or laughs:
        lines += [f"! {note}" for note in result["notes"]]
    return "\n".join(lines)
