"""The paper's tables, as experiments that can be run on real laughs or on Gaussian draws."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from laughline.features.settings import BANKS, MOMENTS, TRACKS, Bank
from laughline_export.data import Floats, Labels
from laughline_export.evaluation.folds import Fold, held_out_scores
from laughline_export.evaluation.learners import TREES
from laughline_export.papers.laugh.learners import NEIGHBOURS, SVMS, learner, obstacle
from laughline_export.parallel import in_parallel

_CUMULATIVE = [MOMENTS[:count] for count in range(1, len(MOMENTS) + 1)]


@dataclass(frozen=True)
class StudyProtocol:
    """The study's sizes. The defaults are the paper's, where it has one."""

    bank: Bank = "mfcc"  # of the main result, fixed before any is seen
    trees: int = TREES
    folds: int = 10
    permutations: int = 199
    gaussian_vectors: int = 20_000
    full: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Experiment:
    """One learner on some of a bank's features. With no bank, it has only the pitch."""

    bank: Bank | None
    learner: str = "forest"
    tracks: tuple[str, ...] = TRACKS
    moments: tuple[str, ...] = MOMENTS
    pitch: bool = False

    def inputs(self, banks: Mapping[Bank, Floats], pitch: Floats) -> Floats:
        if self.bank is None:
            return pitch
        blocks = banks[self.bank].reshape(len(pitch), len(TRACKS), len(MOMENTS), -1)
        chosen = [blocks[:, TRACKS.index(t), MOMENTS.index(m)] for t in self.tracks for m in self.moments]
        return np.hstack([*chosen, pitch] if self.pitch else chosen)


TABLES: dict[str, list[Experiment]] = {
    "table_2": [Experiment(b, tracks=(t,), moments=(m,)) for t in TRACKS for b in BANKS for m in MOMENTS],
    "table_3": [Experiment(b, tracks=(t,), moments=m) for t in TRACKS for b in BANKS for m in _CUMULATIVE],
    "table_4": [Experiment(bank, moments=moments) for bank in BANKS for moments in _CUMULATIVE],
    "table_5": [Experiment(bank, svm) for bank in BANKS for svm in SVMS],
    "table_6": [Experiment(bank) for bank in BANKS],
    "knn": [Experiment(bank, name) for bank in BANKS for name in NEIGHBOURS],
    "mlp": [Experiment(bank, "mlp") for bank in BANKS],
    "pitch": [
        Experiment(None, tracks=(), moments=(), pitch=True),
        *(Experiment(b, pitch=True) for b in BANKS),
    ],
}

Outcome = Floats | str  # held-out scores, or why there are none


def run_tables(
    banks: Mapping[Bank, Floats], pitch: Floats, labels: Labels, folds: list[Fold], protocol: StudyProtocol
) -> dict[Experiment, Outcome]:
    """Run each experiment of TABLES once, though it may stand in several of them."""
    experiments = list(dict.fromkeys(each for table in TABLES.values() for each in table))

    def run(each: Experiment) -> Outcome:
        reason = next(filter(None, (obstacle(each.learner, labels[train]) for train, _ in folds)), None)
        return reason or scores_of(each.learner, each.inputs(banks, pitch), labels, folds, protocol)

    return dict(
        zip(
            experiments,
            in_parallel(run, [(each,) for each in experiments], "the paper's tables"),
            strict=True,
        )
    )


def scores_of(
    name: str, features: Floats, labels: Labels, folds: list[Fold], protocol: StudyProtocol
) -> Floats:
    make = partial(learner, name, trees=protocol.trees, seed=protocol.seed)
    return held_out_scores(make, features, labels, folds)


def tabulate(
    outcomes: Mapping[Experiment, Outcome], measure: Callable[[Floats], dict[str, Any]]
) -> dict[str, list[dict[str, Any]]]:
    """Return each table's rows: the experiment, and either `measure(scores)` or why it was `skipped`."""
    rows = {
        each: vars(each) | ({"skipped": outcome} if isinstance(outcome, str) else measure(outcome))
        for each, outcome in outcomes.items()
    }
    return {name: [rows[each] for each in table] for name, table in TABLES.items()}
