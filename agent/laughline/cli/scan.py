"""`laughline scan`."""

import csv
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from laughline.audio.folders import with_folders_opened
from laughline.cli.progress import each_file
from laughline.data.cells import as_text
from laughline.data.scores import Observation, Score
from laughline.data.sounds import LAUGH
from laughline.data.wording import abstention, count
from laughline.detect.measures import LaughMeasures
from laughline.device.store.database import NewerStoreError, StoreError
from laughline.device.store.voices import enrolled
from laughline.host.settings import Settings
from laughline.models.registry import named_model
from laughline.pipeline import HeardFile, Pipeline
from laughline.terminal.options import PATH, echo_json, json_option, model_option, settings_options

_COLUMNS = ("start", "end", "laugh_probability", "screening_score", "abstained")
_MEASURES = [field.name for field in fields(LaughMeasures)]


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@model_option
@click.option(
    "--format",
    "layout",
    type=click.Choice(["text", "json", "csv", "audacity"], case_sensitive=False),
    default="text",
    help="`audacity` is a label track, for one file.",
)
@json_option
@settings_options
def scan(
    files: tuple[Path, ...], models: tuple[Path, ...], layout: str, as_json: bool, settings: Settings
) -> None:
    """Find and score the laughs in files, or in folders of them. Nothing is stored."""
    layout = "json" if as_json else layout
    paths = with_folders_opened(files)
    if layout == "audacity" and len(paths) > 1:
        raise click.UsageError("a label track belongs to one file; give only one")
    try:
        pipeline = Pipeline(settings.state_path, map(named_model, models))
    except PermissionError:
        click.echo(f"laughline: {settings.state_path} is closed to you, so its models are not used", err=True)
        pipeline, names = Pipeline(None, map(named_model, models)), {}
    else:
        names = _recognise(pipeline, settings.state_path)
    notes = pipeline.checked().notes
    if layout == "text" and notes:
        click.echo("\n".join(notes))
    if layout == "csv":
        header = ["path", *_COLUMNS, *_MEASURES, "note"]
        _write_csv_row([*header, "person"] if names else header)
    for path, heard in each_file(paths, pipeline.hear_file, parallel=True):
        file = click.format_filename(path)
        if layout == "json":
            _print_json(file, heard, names, pipeline)
        elif layout == "csv":
            _print_csv(file, heard, names, notes)
        elif layout == "audacity":
            for laugh in heard.observations:
                click.echo(f"{laugh.start:.6f}\t{laugh.end:.6f}\tlaugh")
        else:
            _print_text(file, heard, names)


def _print_json(file: str, heard: HeardFile, names: dict[str, str], pipeline: Pipeline) -> None:
    model = pipeline.screener.model
    echo_json(
        {
            "path": file,
            "seconds": heard.seconds,
            "episodes": [_episode(laugh, names) for laugh in heard.observations],
            "model": model.id if model else None,
            "notes": pipeline.notes,
            "spoken_seconds": {name: heard.spoken_seconds(pseudonym) for pseudonym, name in names.items()},
        }
    )


def _print_csv(file: str, heard: HeardFile, names: dict[str, str], notes: list[str]) -> None:
    for laugh in heard.observations:
        episode = _episode(laugh, names)
        values = [*(episode[column] for column in _COLUMNS), *episode["measures"].values()]
        row = [as_text(file), *values, as_text(" ".join(notes))]
        if names:
            row.append(as_text(episode["person"] or ""))
        _write_csv_row(row)


def _write_csv_row(row: list[Any]) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerow(row)


def _print_text(file: str, heard: HeardFile, names: dict[str, str]) -> None:
    click.echo(f"{file}: {describe(heard)}")
    for pseudonym, name in names.items():
        starts = [f"{laugh.start:.2f}" for laugh in heard.observations if laugh.subject == pseudonym]
        line = f"{name}: {heard.spoken_seconds(pseudonym):.0f} s of speech and {count(len(starts), 'laugh')}"
        click.echo(f"{line} (at {', '.join(starts)} s)" if starts else line)


def _recognise(pipeline: Pipeline, state_dir: Path) -> dict[str, str]:
    """Listen for whoever is enrolled, and return their names by pseudonym."""
    try:
        residents = enrolled(state_dir)
    except (StoreError, NewerStoreError) as error:
        click.echo(f"laughline: no voice print is used: {error}", err=True)
        return {}
    pipeline.recognise([stored for _, stored in residents], times_everyone=True)
    for person, stored in residents:
        if pipeline.residents and stored.model not in ("", pipeline.residents.encoder.model.id):
            click.echo(f"laughline: {person.name}'s print is from another model; enrol them again", err=True)
    return {person.pseudonym: person.name for person, _ in residents}


def describe(heard: HeardFile) -> str:
    """Return a table of a file's laughs, with a column of scores if a model was in use."""
    laughs = heard.observations
    total = f"{count(len(laughs), 'laugh')} in {heard.seconds:.1f} s"
    if not laughs:
        return total
    header = "    start      end  P(laugh)  bursts  per s  above floor  voiced    pitch"
    if not any(laugh.score.model for laugh in laughs):
        return "\n".join([total, header, *map(_measures_line, laughs)])
    lines = [f"{_measures_line(laugh)}  {_score_text(laugh.score)}" for laugh in laughs]
    return "\n".join([total, f"{header}  score", *lines])


def _measures_line(laugh: Observation) -> str:
    measures = laugh.measures
    rate = f"{measures['burst_rate_hz']:.1f}" if measures["burst_rate_hz"] else "-"
    pitch = f"{measures['pitch_hz']:.0f} Hz" if measures["pitch_hz"] else "-"
    return (
        f"{laugh.start:9.2f}{laugh.end:9.2f}{laugh.probability:10.2f}{measures['bursts']:8}{rate:>7}"
        f"{measures['level_db']:10.0f} dB{measures['voiced_share']:8.0%}{pitch:>9}"
    )


def _score_text(score: Score) -> str:
    return abstention(score.abstained, LAUGH) if score.abstained else f"{score.value:.2f}"


def _episode(laugh: Observation, names: dict[str, str]) -> dict[str, Any]:
    return {
        "start": laugh.start,
        "end": laugh.end,
        "person": names.get(laugh.subject),
        "laugh_probability": round(laugh.probability, 4),
        "screening_score": laugh.score.value,
        "abstained": laugh.score.abstained,
        "measures": {name: value and round(value, 4) for name, value in laugh.measures.items()},
    }
