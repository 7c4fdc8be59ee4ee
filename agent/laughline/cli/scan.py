"""`laughline scan`."""

import csv
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from laughline.cli.progress import each_file, with_folders_opened
from laughline.data.cells import as_text
from laughline.data.scores import Observation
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
    layout, paths = "json" if as_json else layout, with_folders_opened(files)
    if layout == "audacity" and len(paths) > 1:
        raise click.UsageError("a label track belongs to one file; give only one")
    try:
        pipeline = Pipeline(settings.state_path, map(named_model, models))
    except PermissionError:
        click.echo(f"laughline: {settings.state_path} is closed to you, so its models are not used", err=True)
        pipeline, names = Pipeline(None, map(named_model, models)), {}
    else:
        names = _recognise(pipeline, settings.state_path)
    notes, table = pipeline.checked().notes, csv.writer(sys.stdout, lineterminator="\n")

    if layout == "text" and notes:
        click.echo("\n".join(notes))
    if layout == "csv":
        table.writerow(["path", *_COLUMNS, *_MEASURES, "note", *["person"] * bool(names)])
    for path, heard in each_file(paths, pipeline.hear_file, parallel=True):
        name, episodes = click.format_filename(path), [_episode(laugh, names) for laugh in heard.observations]
        if layout == "json":
            model = pipeline.screener.model.id if pipeline.screener.model else None
            echo_json(
                {"path": name, "seconds": heard.seconds, "episodes": episodes, "model": model, "notes": notes}
                | {"spoken_seconds": _spoken_seconds(heard, names)}
            )
        elif layout == "csv":
            for row in episodes:
                values = [*(row[column] for column in _COLUMNS), *row["measures"].values()]
                whose = [as_text(row["person"] or "")] * bool(names)
                table.writerow([as_text(name), *values, as_text(" ".join(notes)), *whose])
        elif layout == "audacity":
            for row in episodes:
                click.echo(f"{row['start']:.6f}\t{row['end']:.6f}\tlaugh")
        else:
            click.echo(f"{name}: {describe(heard)}")
            for person, seconds in _spoken_seconds(heard, names).items():
                own = [f"{row['start']:.2f}" for row in episodes if row["person"] == person]
                starts = f" (at {', '.join(own)} s)" * bool(own)
                click.echo(f"{person}: {seconds:.0f} s of speech and {count(len(own), 'laugh')}{starts}")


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


def _spoken_seconds(heard: HeardFile, names: dict[str, str]) -> dict[str, float]:
    seconds = dict.fromkeys(names, 0.0)
    for stretch in heard.stretches:
        seconds[stretch.subject] += stretch.end - stretch.start
    return {names[pseudonym]: round(total, 2) for pseudonym, total in seconds.items()}


def describe(heard: HeardFile) -> str:
    laughs = heard.observations
    has_scores = any(laugh.score.model for laugh in laughs)
    lines = [f"{count(len(laughs), 'laugh')} in {heard.seconds:.1f} s"]
    if laughs:
        lines.append(
            "    start      end  P(laugh)  bursts  per s  above floor  voiced    pitch"
            + "  score" * has_scores
        )
    for laugh in laughs:
        plain, score = laugh.measures, laugh.score
        rate = f"{plain['burst_rate_hz']:.1f}" if plain["burst_rate_hz"] else "-"
        pitch = f"{plain['pitch_hz']:.0f} Hz" if plain["pitch_hz"] else "-"
        scored = abstention(score.abstained, LAUGH) if score.abstained else f"{score.value:.2f}"
        lines.append(
            f"{laugh.start:9.2f}{laugh.end:9.2f}{laugh.probability:10.2f}{plain['bursts']:8}{rate:>7}"
            f"{plain['level_db']:10.0f} dB{plain['voiced_share']:8.0%}{pitch:>9}" + f"  {scored}" * has_scores
        )
    return "\n".join(lines)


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
