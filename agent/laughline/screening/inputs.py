"""What a screening model reads. Its card names its inputs, and they are looked up by those names."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from laughline.data.errors import ModelError
from laughline.data.scores import CutoffScope
from laughline.data.sounds import SOUND_KINDS, SoundKind
from laughline.features.echo import ECHO_NAMES
from laughline.features.prosody import PROSODY_NAMES
from laughline.features.settings import CepstralSettings
from laughline.features.signals import Signal
from laughline.models.model import Model

_LOG_FLOOR = 0.01  # under any real speaker's value
# They follow a laugh's cepstral moments. With the echo's cues, a model can allow for the room.
LAUGH_SOUND_NAMES = PROSODY_NAMES + ECHO_NAMES


class FrontEnd(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The feature settings of a model that reads measures."""

    front_end: int = 1


class CombinedSettings(NamedTuple):
    parts: dict[str, str]  # the id of each model whose scores were learnt from, by kind and in input order
    speech_scope: CutoffScope | None = None  # speech of another task, language or text scores otherwise

    @property
    def features(self) -> dict[str, Any]:
        """The settings as a card states them."""
        features: dict[str, Any] = {f"{kind}_model": model for kind, model in self.parts.items()}
        if self.speech_scope:
            features["speech_scope"] = msgspec.to_builtins(self.speech_scope)
        return features


def check_inputs(model: Model) -> None:
    """Refuse a screening model whose inputs this agent does not compute."""
    kind = model.card.kind
    if kind == "laugh":
        laugh_settings(model)
    elif kind == "combined":
        combined_settings(model)
    elif kind in SOUND_KINDS:
        _check_measures(model, SOUND_KINDS[kind])
    else:
        raise ModelError(f"{model.directory}: a {kind} model cannot give a recording a screening score")


def measure_inputs(measures: Mapping[str, float | None], names: Sequence[str]) -> Signal:
    """Return the named measures, with NaN for one that is missing. `log_NAME` is a measure's logarithm."""
    values = np.array([measures.get(name.removeprefix("log_")) for name in names], np.float64)
    return np.where([name.startswith("log_") for name in names], np.log(values.clip(_LOG_FLOOR)), values)


def laugh_settings(model: Model) -> CepstralSettings:
    """Return the settings that a laugh model's features must be computed with."""
    if model.card.kind != "laugh":
        raise ModelError(f"{model.directory}: a {model.card.kind} model cannot score laughs")
    settings = model.settings(CepstralSettings)
    if model.card.inputs not in (settings.names, settings.names + LAUGH_SOUND_NAMES):
        raise ModelError(f"{model.directory}: its inputs are not the features that its settings give")
    return settings


def combined_settings(model: Model) -> CombinedSettings:
    """Return which models' scores a combined model reads."""
    stated = model.settings(dict[str, str | CutoffScope | None])
    parts = {kind: part for kind in SOUND_KINDS if isinstance(part := stated.pop(f"{kind}_model", None), str)}
    scope = stated.pop("speech_scope", None)
    if stated or isinstance(scope, str):
        raise ModelError(f"{model.directory}: this agent cannot match its features")
    if len(parts) < 2 or model.card.inputs != [f"{kind}_score" for kind in parts]:
        raise ModelError(f"{model.directory}: this model does not combine the scores of other models")
    return CombinedSettings(parts, scope)


def _check_measures(model: Model, sound: SoundKind) -> None:
    if model.settings(FrontEnd).front_end != sound.front_end:
        raise ModelError(f"{model.directory}: this agent cannot match its features; train it again")
    known = {*sound.measures, *(f"log_{name}" for name in sound.measures), *sound.other_inputs}
    if unknown := set(model.card.inputs) - known:
        raise ModelError(f"{model.directory}: this agent does not measure {min(unknown)}; train it again")
