"""What `vowel` and `speech` share: the text and the JSON of one person's takes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from laughline.data.errors import InputError
from laughline.data.measures import Measure
from laughline.data.scores import Observation
from laughline.data.sounds import task_named
from laughline.device.checks.from_files import FileVisit
from laughline.host.settings import Settings
from laughline.models.model import Model
from laughline.screening.screener import Screener
from laughline.terminal.options import echo_json

MAX_TAKES = 20

person_option = click.option(
    "--person", metavar="NAME", help="Store it as this person's check; they must have consented."
)


class VisitOutput:
    """Gathers a visit's JSON in `result`, and its text in `lines` and `notes`."""

    def __init__(self, files: Sequence[Path], settings: Settings, person: str | None) -> None:
        if len(files) > MAX_TAKES:
            raise InputError(f"{len(files)} files is over the limit of {MAX_TAKES}; give one person's takes")
        has_state_option = click.get_current_context().params["state_dir"] is not None
        self.visit = FileVisit(settings, person, is_to_be_stored=person is not None or has_state_option)
        if self.visit.models_dir is None:
            click.echo(
                f"laughline: {settings.state_path} is closed to you, so its models are not used", err=True
            )
        self._files = files
        self.result: dict[str, Any] = {}
        self.lines: list[str] = []
        self.notes: list[str] = []

    def add(
        self,
        task: str,
        takes: Sequence[Observation],
        screener: Screener,
        advice: Mapping[str, str],
        language: str = "",
        text: str = "",
    ) -> None:
        """Add the visit's main task, with each take's measures and the mean score of the usable ones."""
        score, problem = self.visit.add_takes(task, takes, language, text)
        problems = [take.problem or (take.score.abstained if screener.model else None) for take in takes]
        self.result |= {
            "takes": [
                {"path": click.format_filename(file), "measures": take.measures, "problem": each}
                for file, take, each in zip(self._files, takes, problems, strict=True)
            ],
            "screening_score": score,
            "abstained": problem and advice[problem],
            "problem": problem,
            **model_fields(screener.model, task, language, text),
        }
        for number, each in enumerate(problems, 1):
            if each and len(takes) > 1:
                self.lines.append(f"Take {number} was not used. {advice[each]}")
        if score is None:
            self.lines.append(f"No score. {self.result['abstained']}")
        else:
            self.lines += score_lines("Screening", score, self.result)
            self.notes += cautions(screener, self.result)

    def add_beside(
        self,
        task: str,
        name: str,
        heard: Sequence[Observation],
        screener: Screener,
        language: str = "",
        text: str = "",
    ) -> None:
        """Add another of the visit's tasks, under the key `name`."""
        result = self.visit.add(task, heard, language, text)
        score = None if result.has_few_scores else result.score
        found = {"found": result.n, "scored": result.score_n, "screening_score": score}
        self.result[name] = found | model_fields(screener.model, task, language, text)
        self.lines.append(f"\n{name.capitalize()}: {result.n} found, {result.score_n} scored.")
        if result.has_few_scores:
            self.lines.append(f"A score takes {result.sound.min_scored} of them.")
        if score is not None:
            self.lines += score_lines(result.sound.name.capitalize(), score, self.result[name])
            self.notes += cautions(screener, self.result[name])

    def tabulate(self, takes: Sequence[Observation], measures: Sequence[Measure], if_withheld: str) -> None:
        """Put the measures above the text. `if_withheld` explains any that a usable take lacks."""
        width = max(len(measure.label) for measure in measures)
        table = [" " * width + "".join(f"{f'take {n + 1}':>9}" for n in range(len(takes)))]
        for measure in measures:
            values = (take.measures[measure.name] for take in takes)
            cells = "".join(f"{'-':>9}" if value is None else f"{value:9.2f}" for value in values)
            table.append(f"{measure.label:<{width}}{cells}  {measure.sign}".rstrip())
        self.lines = [*table, "", *self.lines]
        names = [measure.name for measure in measures if measure.name != "snr_db"]  # a take may hold no room
        if any(take.measures[name] is None for take in takes if not take.problem for name in names):
            self.notes.append(if_withheld)

    def finish(self, *, as_json: bool) -> None:
        """Store the visit if that was asked for, and print it."""
        stored, notes = self.visit.store(), list(dict.fromkeys(self.notes))
        if as_json:
            echo_json(self.result | {"notes": notes, "stored": bool(stored)})
            return
        click.echo("\n".join([*self.lines, *(f"! {note}" for note in notes)]))
        if self.visit.is_to_be_stored:
            click.echo(self._what_was_stored(stored))

    def _what_was_stored(self, stored: list[str]) -> str:
        if not stored:
            return "Nothing was usable, so nothing was stored."
        if len(stored) == len(self.visit.tasks):
            return "Stored."
        labels = " and ".join(task_named(task).label.lower() for task in stored)
        return f"Only the {labels} could be used and stored."


def model_fields(model: Model | None, task: str = "", language: str = "", text: str = "") -> dict[str, Any]:
    """Return the JSON fields that say what stands behind a score."""
    return {
        "model": model and model.id,
        "threshold": model and model.evidence.cutoff(task, language, text),
        "evidence": model and model.evidence.within(task, language, text).evaluation.get("summary"),
    }


def cautions(screener: Screener, behind: Mapping[str, Any]) -> list[str]:
    """Return what must be said beside a score. If no cut-off applies, that includes which ones exist."""
    if screener.model is None or behind["threshold"] is not None:
        return screener.warnings
    scopes = "; ".join(each.scope.words for each in screener.model.evidence.cutoffs if each.scope)
    advice = "If that is what was spoken, say so with --language and --text."
    return [f"The model has a cut-off only for {scopes}. {advice}", *screener.warnings]


def score_lines(name: str, score: float, behind: Mapping[str, Any]) -> list[str]:
    if (threshold := behind["threshold"]) is None:
        verdict = ". No cut-off is set for this speech, so it only ranks and shows change."
    else:
        verdict = f", {'at or above' if score >= threshold else 'below'} the cut-off of {threshold:.2f}."
    line = f"{name} score {score:.2f}{verdict}"
    return [line, behind["evidence"]] if behind["evidence"] else [line]
