"""How a screening model is to be trained and described."""

from dataclasses import dataclass, replace
from typing import Self

from laughline_export.data.cohort import Cohort
from laughline_export.data.runs import TABLE_KIND
from laughline_export.evaluation.learners import TREES
from laughline_export.evaluation.threshold import TARGET_SENSITIVITY

_ENSEMBLE = ("forest", "lightgbm", "logistic")
# A kind that is not listed has a few inputs, as speech does, and gets a logistic regression.
_LEARNERS = {"laugh": ("forest", "logistic"), "vowel": _ENSEMBLE, TABLE_KIND: _ENSEMBLE}
_REPEATS = 3  # of the cross-validation
_MANY_PEOPLE = 150  # with these, an AUC depends less on how the folds were dealt


@dataclass(frozen=True)
class TrainingPlan:
    """The choices of one training. With no `learners` or `repeats`, each kind of sound gets its own."""

    learners: tuple[str, ...] = ()
    repeats: int = 0
    trees: int = TREES
    sensitivity: float = TARGET_SENSITIVITY
    permutations: int = 99
    seed: int = 0
    name: str | None = None
    credits: tuple[str, ...] = ()
    terms: str | None = None
    caveats: tuple[str, ...] = ()

    def for_cohort(self, cohort: Cohort) -> Self:
        kind = cohort.inputs.kind
        learners = _LEARNERS.get(kind, ("logistic",))
        is_slow = kind == "laugh" or (learners == _ENSEMBLE and len(cohort.names) >= _MANY_PEOPLE)
        repeats = 1 if is_slow else _REPEATS
        return replace(self, learners=self.learners or learners, repeats=self.repeats or repeats)
