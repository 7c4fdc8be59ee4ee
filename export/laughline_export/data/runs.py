"""People's repeated runs of the 44 measures, and the paper's predictors that are made from them."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from laughline.data.errors import InputError
from laughline.data.measures import CEPSTRAL_NAMES
from laughline.models.card import Labels as Origin
from laughline.spreadsheets.reading import Table, name_rows, read_table
from laughline_export.data import Floats, Labels, Subjects
from laughline_export.data.cohort import (
    Cohort,
    Example,
    ModelInputs,
    Participant,
    label_cautions,
    require_people,
)
from laughline_export.data.extraction import read_cohort
from laughline_export.data.manifest import Manifest, one_spelling, read_persons
from laughline_export.data.vowels import VowelReader

# The table's own names, in the order of the catalogue's PAPER_NAMES.
COLUMNS = [
    *("Jitter_rel", "Jitter_abs", "Jitter_RAP", "Jitter_PPQ"),
    *("Shim_loc", "Shim_dB", "Shim_APQ3", "Shim_APQ5", "Shi_APQ11"),
    *("HNR05", "HNR15", "HNR25", "HNR35", "HNR38", "RPDE", "DFA", "PPE", "GNE"),
    *(name.replace("mfcc", "MFCC").replace("delta", "Delta") for name in CEPSTRAL_NAMES),
]
SEX = "Gender"
TABLE_KIND = "vowel_table"  # of a model that learnt from the table. No device runs one
FEMALE = {"0": 0.0, "1": 1.0, "male": 0.0, "female": 1.0, "m": 0.0, "f": 1.0}  # in the table, 0 is male
_ALIASES = {
    "subject": ["ID"],
    "Recording": ["run"],
    "label": ["Status"],
    SEX: ["sex"],
    "Shi_APQ11": ["Shim_APQ11"],
}
_PAPER_RUNS = 3


@dataclass(frozen=True)
class Runs:
    """One entry per person, in the order of their names. `values` is (people, runs, 44)."""

    source: str
    subjects: Subjects
    labels: Labels
    female: Floats
    values: Floats
    from_audio: bool = False
    notes: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return int(self.values.shape[1])

    def predictors(self) -> tuple[list[str], Floats]:
        """Return each run, each difference between two runs, and sex: 265 columns for three runs."""
        blocks = {f"run {run + 1}": self.values[:, run] for run in range(self.count)}
        for first, second in combinations(range(self.count), 2):
            blocks[f"run {second + 1} − run {first + 1}"] = self.values[:, second] - self.values[:, first]
        names = [f"{column} ({block})" for block in blocks for column in COLUMNS]
        return [*names, SEX], np.column_stack([*blocks.values(), self.female])

    def averaged(self) -> Floats:
        """Return the mean of the runs, and sex."""
        return np.column_stack([self.values.mean(axis=1), self.female])

    def cohort(self, origin: Origin) -> Cohort:
        """Return each run as one example, so that a model scores a person with any number of them."""
        inputs = ModelInputs(TABLE_KIND, "run", {"table": "replicated_acoustic_features"}, [*COLUMNS, SEX])
        rows = [
            (
                Participant(str(name), int(label), "female" if female else "male"),
                Example(np.append(run, female)),
            )
            for name, label, female, runs in zip(
                self.subjects, self.labels, self.female, self.values, strict=True
            )
            for run in runs
        ]
        return Cohort(inputs, rows, self.source, origin)


def measured_runs(manifest: Manifest) -> Runs:
    """Return the paper's table for a cohort. A person's runs are their files in the order of their names."""
    cohort = read_cohort(manifest, VowelReader(paper=True))
    measures, notes = cohort.stacked("features")["paper"], [*label_cautions(cohort.origin), *cohort.notes]
    runs = [measures[cohort.subjects == name] for name in cohort.names]
    count = min(_PAPER_RUNS, *map(len, runs))
    if count < max(map(len, runs)):
        notes.append(f"Everyone must have as many runs, so only each person's first {count} are used.")
    female = cohort.means([FEMALE.get(sex, 0.5) for sex in cohort.column("sex")])
    values = np.array([own[:count] for own in runs])
    return Runs(cohort.source, cohort.names, cohort.person_labels, female, values, True, tuple(notes))


def read_rows(path: Path, *more_columns: str) -> tuple[Table, Subjects, Floats]:
    """Return a table in the paper's format, each row's person, and each row's 44 measures and sex."""
    table = read_table(path, ["subject", *more_columns, SEX, *COLUMNS], _ALIASES)
    values = np.column_stack([*map(table.numbers, COLUMNS), np.array(table.choices(SEX, FEMALE), float)])
    return table, np.array(one_spelling(table.text("subject"))), values


def read_runs(path: Path) -> Runs:
    table, subjects, values = read_rows(path, "Recording", "label")
    require_people(path, persons := read_persons(table))
    labels = np.array([person.label for person in persons])
    runs = table.numbers("Recording")
    expected = np.unique(runs)
    for subject in np.unique(subjects):
        own = subjects == subject
        where = f"{path}, {name_rows(np.array(table.rows)[own])}: {subject}"
        if not np.array_equal(np.sort(runs[own]), expected):
            wanted = ", ".join(f"{run:g}" for run in expected)
            raise InputError(f"{where} needs one row for each `Recording` ({wanted})")
        if np.ptp(values[own, -1]):
            raise InputError(f"{where} has two values of `{SEX}`")
    order = np.lexsort([runs, np.char.lower(subjects)]).reshape(-1, len(expected))
    first = order[:, 0]
    return Runs(path.name, subjects[first], labels[first], values[first, -1], values[order, :-1])
