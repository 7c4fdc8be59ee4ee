"""Gives an observation its score. This is the one place that decides whether a model may score."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from laughline.data.errors import ModelError
from laughline.data.scores import Score
from laughline.data.sounds import sound_named
from laughline.models.card import Card, Kind, read_card
from laughline.models.model import Model
from laughline.models.registry import find_model, model_directory
from laughline.screening.inputs import check_inputs


def verify(model: Model) -> None:
    """Refuse a screening model that this agent could not feed."""
    check_inputs(model)
    if model.probabilities(np.zeros(len(model.card.inputs))).shape != (2,):
        raise ModelError(f"{model.directory}: it must give two probabilities, control and patient")


def verify_any_kind(model: Model) -> None:
    """Refuse a detector, a voice model or a screening model that this agent could not feed."""
    if model.card.kind == "detector":
        from laughline.detect.detector import load_detector

        load_detector(model)
    elif model.card.kind == "voice":
        from laughline.detect.speaker import VoiceEncoder

        VoiceEncoder(model)
    else:
        verify(model)


class Screener:
    """Scores with a model that held elsewhere or that the site stands behind, and with another only if named.

    With no such model, `model` is None and every score says why: `absence`, if none was given.
    """

    def __init__(self, model: Model | None = None, *, named: bool = False, absence: str = "no_model") -> None:
        if model is not None:
            verify(model)
        is_withheld = model is not None and not (named or _scores_by_default(model.card))
        self.model = None if is_withheld else model
        self.warnings = model.card.warnings if model else []
        self._no_score = Score(abstained="unvalidated" if is_withheld else absence)

    @property
    def input_names(self) -> list[str]:
        return self.model.card.inputs if self.model else []

    def score(
        self,
        inputs: Callable[[], NDArray[np.floating]],
        problem: str | None = None,
        setting: str | None = None,
    ) -> Score:
        """Return the score, or why there is none, such as the `problem` that makes the sound unfit.

        `inputs` is called only if a model will read them. A laugh comes with its `setting`.
        """
        if self.model is None:
            return self._no_score
        offset = self.model.card.offset_in(setting) if setting else 0.0
        if offset is None:
            return Score(None, problem or f"unproven_{setting}", self.model.evidence)
        if problem is None:
            values = inputs()
            if np.isfinite(values).all() and self.model.is_familiar(values):
                return Score(
                    float(shifted(np.array(self.model.score(values)), offset)), None, self.model.evidence
                )
        return Score(None, problem or "unfamiliar", self.model.evidence)


def shifted(scores: NDArray[np.float64], offset: NDArray[np.float64] | float) -> NDArray[np.float64]:
    """Return probabilities with `offset` added to their log-odds."""
    factor = np.exp(offset)
    return np.asarray(np.minimum(scores * factor / (1 + scores * (factor - 1)), 1))


def find_screener(kind: Kind, state_dir: Path | None, named: Iterable[Model] = ()) -> Screener:
    """Use the model of this kind among `named`, or else the installed or shipped one."""
    if given := next((model for model in named if model.card.kind == kind), None):
        return Screener(given, named=True)
    directory = model_directory(kind, state_dir)
    if directory is None:
        return Screener(absence=sound_named(kind).no_model_code)
    if _scores_by_default(read_card(directory)):
        return Screener(find_model(kind, state_dir))
    return Screener(absence="unvalidated")  # loading it only to withhold it takes longer than a take does


def _scores_by_default(card: Card) -> bool:
    return card.standing != "unvalidated"
