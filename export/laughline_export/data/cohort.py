"""What a model learns from or is tested on: measured sounds, each with its person. It knows no files."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from laughline.data.errors import InputError
from laughline.data.scores import CutoffScope
from laughline.models.card import Kind
from laughline.models.card import Labels as Origin
from laughline.spreadsheets.reading import name_rows
from laughline_export.data import Floats, Labels, Rows, Subjects

MIN_PEOPLE = 5  # of each label: with fewer, a fold inside a fold lacks one of the two
LABEL_NAMES = {1: "pd", 0: "control"}


@dataclass(frozen=True)
class Participant:
    """What is known of a person at one recording. `label` is 1 for a patient; gaps are None."""

    subject: str
    label: int
    sex: str | None = None
    age: float | None = None
    site: str | None = None
    updrs: float | None = None
    row: int = 0  # in a table, if they came from one
    fingerprint: str = ""  # of the recording


@dataclass(frozen=True)
class ModelInputs:
    """What a model of one kind of sound reads, as its card states it."""

    kind: Kind
    noun: str  # one example, such as `laugh` or `take`
    features: dict[str, Any]
    names: list[str]
    leeway: Floats | float = 1.0  # widens the model's domain along some inputs


@dataclass(frozen=True)
class Example:
    """One sound. The inputs of a copy or a probe are NaN where a device would refuse it."""

    inputs: Floats
    problem: str | None = None  # why a device would not score it
    copies: Sequence[Floats] = ()  # in simulated rooms, to learn from
    probes: Mapping[str, Floats] = field(default_factory=dict)  # under named conditions, to test on
    nuisances: Mapping[str, Floats] = field(default_factory=dict)  # what was recorded besides the voice
    features: Mapping[Hashable, Floats] = field(default_factory=dict)  # whatever else a study needs
    measures: Mapping[str, float | None] = field(default_factory=dict)  # as the device reports them
    settings: Sequence[str] = ()  # of a laugh and then of each copy, with "" for one that is refused

    @property
    def setting(self) -> str | None:
        return self.settings[0] if self.settings else None


@dataclass(frozen=True)
class Cohort:
    """Measured sounds with their people.

    `notes` says what was left out, and why. `origin` says whether the labels are diagnoses.
    """

    inputs: ModelInputs
    rows: Sequence[tuple[Participant, Example]]
    source: str = ""
    origin: Origin = "real"
    notes: Sequence[str] = ()
    elicitation: str | None = None  # of laughs
    scope: CutoffScope | None = None  # of speech

    def subset(self, rows: Rows) -> Self:
        return replace(self, rows=[self.rows[row] for row in rows])

    def of_people(self, names: Subjects) -> Self:
        return self.subset(np.flatnonzero(np.isin(self.subjects, names)))

    @cached_property
    def versions(self) -> Floats:
        """(examples, 1 + copies, inputs), with each example as recorded first."""
        return np.array([[example.inputs, *example.copies] for _, example in self.rows])

    @cached_property
    def settings(self) -> NDArray[np.str_]:
        """(examples, 1 + copies) for laughs, and (examples, 0) for other sounds."""
        return np.array([example.settings for _, example in self.rows], str)

    @cached_property
    def probed(self) -> Rows:
        """The examples that have probes. In a large cohort, only a sample do."""
        return np.flatnonzero([bool(example.probes) for _, example in self.rows])

    @cached_property
    def probes(self) -> dict[str, Floats]:
        """(examples, inputs) under each condition, with NaN for an example that has no probes."""
        names = self.rows[self.probed[0]][1].probes if len(self.probed) else ()
        missing = np.full(len(self.inputs.names), np.nan)
        return {name: np.array([each.probes.get(name, missing) for _, each in self.rows]) for name in names}

    @cached_property
    def labels(self) -> Labels:
        return np.array([person.label for person, _ in self.rows], int)

    @cached_property
    def subjects(self) -> Subjects:
        return np.array([person.subject for person, _ in self.rows])

    @cached_property
    def names(self) -> Subjects:
        """The sorted subjects. Whatever has one value for each person is in this order."""
        return np.unique(self.subjects)

    @cached_property
    def person_labels(self) -> Labels:
        return people(self.labels, self.subjects)[0]

    def column(self, name: str) -> list[Any]:
        """Return one field of `Participant` for each example."""
        return [getattr(person, name) for person, _ in self.rows]

    def stacked(self, part: str) -> dict[Any, Floats]:
        """Return the examples' `nuisances` or `features`, as one array for each key."""
        parts = [getattr(example, part) for _, example in self.rows]
        return {key: np.array([each[key] for each in parts]) for key in (parts[0] if parts else ())}

    def means(self, values: Floats | list[float | None]) -> Floats:
        return person_means(np.array(values, float), self.subjects)

    @property
    def description(self) -> str:
        controls, patients = np.bincount(self.person_labels, minlength=2)
        sounds = f"{self.elicitation or ''} {self.inputs.noun}s".strip()
        mark = "" if self.origin == "real" else f"{self.origin.replace('_', '-')} "
        return f"{len(self.rows)} {sounds} from {patients} {mark}patients and {controls} {mark}controls"


def people(labels: Labels, subjects: Subjects) -> tuple[Labels, Rows]:
    """Return each person's label, in the order of their sorted names, and each row's person."""
    _, first, person = np.unique(subjects, return_index=True, return_inverse=True)
    return labels[first], person


def person_means(values: Floats, subjects: Subjects) -> Floats:
    """Return each person's mean value, or mean row, in the order of their sorted names. NaN is a gap."""
    names, person = np.unique(subjects, return_inverse=True)
    sums, counts = np.zeros((2, len(names), *values.shape[1:]))
    np.add.at(sums, person, np.nan_to_num(values))
    np.add.at(counts, person, np.isfinite(values))
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))


def fingerprint(recorded: object) -> str:
    """Return a short hash by which a recording is known again. It tells nothing to one who lacks it."""
    return hashlib.sha256(msgspec.json.encode(recorded, order="sorted")).hexdigest()[:12]


def in_rows(persons: Iterable[Participant], form: str) -> str:
    """Name their rows in `form`, if they came from a table. Never their codes, since a card is public."""
    rows = [person.row for person in persons if person.row]
    return form.format(name_rows(rows)) if rows else ""


def require_people(source: object, persons: Sequence[Participant], notes: Sequence[str] = ()) -> None:
    """Refuse a cohort with too few people of a label. `notes` say who was left out."""
    for label, name in LABEL_NAMES.items():
        listed = [person for person in persons if person.label == label]
        if (count := len({person.subject for person in listed})) < MIN_PEOPLE:
            where = in_rows(listed, " ({})")
            needed = f"testing on people held out needs at least {MIN_PEOPLE} of each label."
            raise InputError(
                " ".join([f"{source}: too few people: {count} labelled {name}{where};", needed, *notes])
            )


def label_cautions(origin: Origin) -> list[str]:
    """Return what a study must say if any label is made up."""
    caution = f"With {origin.replace('_', '-')} labels, nothing here is evidence about disease."
    return [] if origin == "real" else [caution]
