"""The people who have several kinds of sound."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations

import numpy as np

from laughline.data.sounds import SOUND_KINDS
from laughline_export.data.cohort import LABEL_NAMES, MIN_PEOPLE, Cohort, Example, ModelInputs, Participant


def combinable(tasks: Sequence[tuple[Participant, str]]) -> tuple[str, ...]:
    """Return the most kinds of sound, two or more, that enough people of each label all have."""
    people = {kind: {(p.subject, p.label) for p, sound in tasks if sound == kind} for kind in SOUND_KINDS}
    for count in range(len(SOUND_KINDS), 1, -1):
        for kinds in combinations(SOUND_KINDS, count):
            labels = [label for _, label in set.intersection(*(people[kind] for kind in kinds))]
            if all(labels.count(label) >= MIN_PEOPLE for label in LABEL_NAMES):
                return kinds
    return ()


def common_people(parts: Sequence[Cohort]) -> Cohort:
    """Return one row for each person who has every kind of sound, in the order of their names."""
    first, notes = parts[0], list(dict.fromkeys(note for part in parts for note in part.notes))
    persons = {person.subject: person for person, _ in first.rows}
    names = reduce(np.intersect1d, [part.names for part in parts])
    heard = [
        (f"{part.inputs.kind}_{name}", dict(zip(part.names, part.means(values), strict=True)))
        for part in parts
        for name, values in part.stacked("nuisances").items()
    ]
    rows = [
        (persons[name], Example(np.empty(0), nuisances={key: each[name] for key, each in heard}))
        for name in names
    ]
    inputs = ModelInputs("combined", "visit", {}, [f"{part.inputs.kind}_score" for part in parts])
    return Cohort(inputs, rows, first.source, first.origin, notes, first.elicitation)
