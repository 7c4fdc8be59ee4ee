"""A guided check: one visit, with a result for each of its tasks."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from laughline.data.fields import Count, Name, Share, Text, Value, WholeMoment
from laughline.data.scores import ModelEvidence, Observation
from laughline.data.sounds import SoundKind, task_named

SinceDose = Literal["under_1h", "1_to_3h", "3_to_6h", "over_6h", "takes_none", "not_sure"]  # as a check asks
Medication = Literal[SinceDose, "on", "off"]  # a study may record only whether the medication was working
FILES_MICROPHONE = "files"  # of takes from files, which are never pooled with a device's own microphone


def new_id() -> str:
    return secrets.token_hex(8)


class Occasion(Struct, frozen=True, kw_only=True):
    """Who did a check, and when."""

    pseudonym: Name | None  # None for takes from files, with no person named
    at: WholeMoment
    clock_trusted: bool
    microphone: Name
    medication: Medication | None = None
    code: Name = ""  # only one that the clinic issued: a name, or a site's own code, never leaves the device


class TaskResult(Occasion, frozen=True, kw_only=True):
    """The means of one task's takes or laughs. It repeats its visit's occasion, so that it stands alone."""

    id: Name
    visit: Name = ""
    kind: Name  # a key of TASKS, or several joined by `_and_` for a combined score
    language: Name = ""  # of speech
    text: Name = ""  # the name of what was read, if that was stated
    n: Count
    measures: Annotated[dict[Name, Value], Meta(max_length=100)]
    model: Name | None = None
    score: Share | None = None
    score_n: Count = 0
    score_sd: Share | None = None
    abstained: Text | None = None

    @property
    def sound(self) -> SoundKind:
        return task_named(self.kind).sound

    @property
    def is_combined(self) -> bool:
        return "_and_" in self.kind

    @property
    def has_few_scores(self) -> bool:
        """Whether its score rests on too few events to be shown."""
        return self.score is not None and self.score_n < self.sound.min_scored


class Discard(Struct, frozen=True):
    """A visit that was deleted. It stays, so that every copy of the visit can be deleted too."""

    visit: Name
    measures: Annotated[dict[Name, list[Name]], Meta(max_length=100)]  # their names, by each result's id

    @classmethod
    def of(cls, visit: str, results: Iterable[TaskResult]) -> "Discard":
        return cls(visit, {result.id: list(result.measures) for result in results})


class Visit(Occasion, frozen=True, kw_only=True):
    id: str = field(default_factory=new_id)
    results: list[TaskResult] = []
    models: list[ModelEvidence] = []  # that gave the scores which `add` took

    def add(
        self, task: str, observations: Sequence[Observation], *, language: str = "", text: str = ""
    ) -> TaskResult:
        """Add a task's result: the mean of each measure that may be kept, and of the scores."""
        model = observations[-1].score.model if observations else None
        # Should the model have been replaced between two takes, only the later one's are pooled.
        judged = [each.score for each in observations if each.score.model == model]
        scores = [score.value for score in judged if score.value is not None]
        reasons = Counter(score.abstained for score in judged)
        known = {
            name: [value for each in observations if (value := each.measures.get(name)) is not None]
            for name in task_named(task).sound.measures
        }
        result = TaskResult(
            **_occasion(self),
            id=new_id(),
            visit=self.id,
            kind=task,
            language=language,
            text=text,
            n=len(observations),
            measures={name: fmean(values) for name, values in known.items() if values},
            model=model.id if model else None,
            score=fmean(scores) if scores else None,
            score_n=len(scores),
            score_sd=stdev(scores) if len(scores) > 1 else None,
            abstained=None if scores else max(reasons, key=reasons.__getitem__, default=None),
        )
        self.results.append(result)
        self.models.extend([model] if model else [])
        return result


def visits_of(results: Iterable[TaskResult]) -> list[Visit]:
    """Return the visits that these results belong to, the earliest first."""
    visits: dict[str, Visit] = {}
    for result in sorted(results, key=lambda result: result.at):
        visits.setdefault(result.visit, Visit(**_occasion(result), id=result.visit)).results.append(result)
    return list(visits.values())


def _occasion(record: Occasion) -> dict[str, Any]:
    return {name: getattr(record, name) for name in Occasion.__struct_fields__}
