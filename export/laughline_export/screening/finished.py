"""Finds a finished model that someone named, and runs it on a site's people."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from laughline.data.errors import ModelError
from laughline.models.card import KINDS
from laughline.models.model import Model
from laughline.models.registry import find_model, named_model
from laughline.screening.inputs import combined_settings
from laughline.screening.screener import verify
from laughline_export.data.cohort_source import CohortSource
from laughline_export.data.manifest import Manifest
from laughline_export.screening.validation import ScoredCohort, score_cohort, score_combination

if TYPE_CHECKING:
    from laughline_export.data.clinic import ClinicStudy


def screening_model(which: str, state_dir: Path) -> Model:
    """Return the model in use of a kind, or else the one in a folder."""
    kind = which.lower()
    model = find_model(kind, state_dir) if kind in KINDS else named_model(Path(which))
    if model is None:
        raise ModelError(f"no {kind} model is installed; give --model a model's folder")
    if model.card.kind == "detector":
        raise ModelError(f"{model.directory}: the detector finds laughs, and gives no screening score")
    verify(model)
    return model


def score_people(model: Model, source: CohortSource, listed: "Manifest | ClinicStudy") -> ScoredCohort:
    if model.card.kind != "combined":
        return score_cohort(model, source.examples(listed, source.model_reader(model.card.kind, model)))
    listed.tasks()  # it refuses a row that does not say its kind of sound
    settings = combined_settings(model)
    if scope := settings.speech_scope:  # the model combines no other speech
        source = replace(source, task=scope.task, language=scope.language, text=scope.text)
    state_dir = source.settings.state_path
    parts = [_part(model, kind, part_id, state_dir) for kind, part_id in settings.parts.items()]
    return score_combination(model, [score_people(part, source, listed) for part in parts])


def _part(combined: Model, kind: str, part_id: str, state_dir: Path) -> Model:
    """Return a part from the combined model's own folder, or else the installed model of its kind."""
    folder = combined.directory / kind
    model = screening_model(str(folder) if folder.is_dir() else kind, state_dir)
    if model.id != part_id:
        raise ModelError(f"{model.directory}: not the {kind} model that the combined one learnt from")
    return model
