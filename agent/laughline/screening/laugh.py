"""Which laughs are fit to score or to learn from, and what a laugh model must read."""

from laughline.data.errors import ModelError
from laughline.data.problems import laugh_problem
from laughline.detect.measures import LaughMeasures
from laughline.features.settings import CepstralSettings
from laughline.models.model import Model


def find_problem(measures: LaughMeasures) -> str | None:
    return laugh_problem(measures.duration_s, measures.level_db, measures.clipped_share)


def check_model(model: Model) -> CepstralSettings:
    """Return the settings that a laugh model's features must be computed with."""
    if model.card.kind != "laugh":
        raise ModelError(f"{model.directory}: a {model.card.kind} model cannot score laughs")
    settings = model.settings(CepstralSettings)
    if model.card.inputs != settings.names:
        raise ModelError(f"{model.directory}: its inputs are not the features that its settings give")
    return settings
