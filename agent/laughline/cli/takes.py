"""What `vowel` and `speech` share: one person's takes from files, shown and stored as one visit."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from laughline.data.errors import InputError
from laughline.data.measures import Measure
from laughline.data.scores import Observation
from laughline.data.sounds import task_named
from laughline.data.visits import FILES_MICROPHONE, Visit
from laughline.device.clock import Clock
from laughline.host.settings import Settings
from laughline.models.model import Model
from laughline.screening.screener import Screener
from laughline.terminal.options import echo_json

MAX_TAKES = 20

person_option = click.option(
    "--person", metavar="NAME", help="Store it as this person's check; they must have consented."
)


class FileCheck:
    """Gathers a visit, with its JSON in `result` and its text in `lines`."""

    def __init__(self, files: Sequence[Path], settings: Settings, person: str | None) -> None:
        if len(files) > MAX_TAKES:
            raise InputError(f"{len(files)} files is over the limit of {MAX_TAKES}; give one person's takes")
        self._files, self._state_dir = files, settings.state_path
        self._storing = person is not None or click.get_current_context().params["state_dir"] is not None
        self.models_dir: Path | None = settings.state_path  # the state folder whose installed models are used
        if not self._storing and _is_closed(settings.state_path):
            click.echo(
                f"laughline: {settings.state_path} is closed to you, so its models are not used", err=True
            )
            self.models_dir = None
        now = Clock(always_trusted=settings.trust_clock).now()
        self.visit = Visit(
            pseudonym=None if person is None else self._pseudonym(person),
            at=int(now.wall),
            clock_trusted=now.trusted,
            microphone=FILES_MICROPHONE,
        )
        self._tasks: list[str] = []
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
    ) -> None:
        """The score is the mean over the usable takes. With none, the commonest problem is the reason."""
        self._tasks.append(task)
        if usable := [take for take in takes if take.problem is None]:
            added = self.visit.add(task, usable, language=language)
            score, problem = added.score, added.abstained
        else:
            score, [(problem, _)] = None, Counter(take.problem for take in takes).most_common(1)
        problems = [take.problem or (take.score.abstained if screener.model else None) for take in takes]
        self.result |= {
            "takes": [
                {"path": click.format_filename(file), "measures": take.measures, "problem": each}
                for file, take, each in zip(self._files, takes, problems, strict=True)
            ],
            "screening_score": score,
            "abstained": problem and advice[problem],
            "problem": problem,
            **backing(screener.model, task, language),
        }
        for number, each in enumerate(problems, 1):
            if each and len(takes) > 1:
                self.lines.append(f"Take {number} was not used. {advice[each]}")
        self.lines += score_lines("Screening", score, self.result) or [
            f"No score. {self.result['abstained']}"
        ]
        self.notes += screener.model.card.warnings if screener.model else []

    def add_beside(self, task: str, name: str, heard: Sequence[Observation], screener: Screener) -> None:
        """Add another of the visit's tasks, under the key `name`."""
        self._tasks.append(task)
        result = self.visit.add(task, heard)
        score = None if result.has_few_scores else result.score
        found = {"found": result.n, "scored": result.score_n, "screening_score": score}
        self.result[name] = found | backing(screener.model, task)
        self.lines += [
            f"\n{name.capitalize()}: {result.n} found, {result.score_n} scored.",
            *[f"A score takes {result.sound.min_scored} of them."] * result.has_few_scores,
            *score_lines(result.sound.name.capitalize(), score, self.result[name]),
        ]

    def tabulate(self, takes: Sequence[Observation], measures: Sequence[Measure], if_withheld: str) -> None:
        """Put the measures above the text. `if_withheld` explains any that a usable take lacks."""
        width = max(len(measure.label) for measure in measures)
        table = [" " * width + "".join(f"{f'take {n + 1}':>9}" for n in range(len(takes)))]
        for measure in measures:
            values = (take.measures[measure.name] for take in takes)
            cells = "".join(f"{'-':>9}" if value is None else f"{value:9.2f}" for value in values)
            table.append(f"{measure.label:<{width}}{cells}  {measure.sign}".rstrip())
        self.lines[:0] = [*table, ""]
        names = [measure.name for measure in measures if measure.name != "snr_db"]  # a take may hold no room
        if any(take.measures[name] is None for take in takes if not take.problem for name in names):
            self.notes.append(if_withheld)

    def finish(self, *, as_json: bool) -> None:
        is_stored = self._storing and any(result.n for result in self.visit.results)
        if is_stored:
            from laughline.device.store.visits import save_visit  # most checks from files need no database

            save_visit(self._state_dir, self.visit)
        notes = list(dict.fromkeys(self.notes))
        if as_json:
            echo_json(self.result | {"notes": notes, "stored": is_stored})
        else:
            ending = [self._what_was_stored()] if self._storing else []
            click.echo("\n".join([*self.lines, *(f"! {note}" for note in notes), *ending]))

    def _what_was_stored(self) -> str:
        stored = [result.kind for result in self.visit.results if result.n]
        if not stored:
            return "Nothing was usable, so nothing was stored."
        if len(stored) == len(self._tasks):
            return "Stored."
        labels = " and ".join(task_named(task).label.lower() for task in stored)
        return f"Only the {labels} could be used and stored."

    def _pseudonym(self, name: str) -> str:
        from laughline.device.store.database import open_store
        from laughline.device.store.people import find_person

        with open_store(self._state_dir, create=False) as connection:
            if (person := find_person(connection, name)) is None:
                raise InputError(f"nobody called {name} has consented here; see `laughline consent --help`")
        return person.pseudonym


def _is_closed(folder: Path) -> bool:
    """Whether it is there but may not be read, as the service's own folder is to other users."""
    return os.path.lexists(folder) and not os.access(folder, os.X_OK)


def backing(model: Model | None, task: str = "", language: str = "") -> dict[str, Any]:
    """What stands behind a score."""
    return {
        "model": model and model.id,
        "threshold": model and model.evidence.cutoff(task, language),
        "evidence": model and model.evidence.within(task, language).evaluation.get("summary"),
    }


def score_lines(name: str, score: float | None, behind: Mapping[str, Any]) -> list[str]:
    if score is None:
        return []
    if (threshold := behind["threshold"]) is None:
        verdict = ". No cut-off is set for this language and task, so it only ranks and shows change."
    else:
        verdict = f", {'at or above' if score >= threshold else 'below'} the cut-off of {threshold:.2f}."
    return [f"{name} score {score:.2f}{verdict}", *filter(None, [behind["evidence"]])]
