"""Laughline: hears laughs, screens them, and keeps only aggregates."""

from importlib import import_module
from typing import TYPE_CHECKING

from laughline.data.errors import InputError, LaughlineError, ModelError

if TYPE_CHECKING:
    from laughline.api import cepstral_features, measure_laughs, measure_speech, measure_vowel
    from laughline.audio.files import stream_file
    from laughline.data.scores import Observation, Score
    from laughline.detect.detector import Episode, LaughDetector
    from laughline.detect.measures import LaughMeasures

__all__ = [
    "Episode",
    "InputError",
    "LaughDetector",
    "LaughMeasures",
    "LaughlineError",
    "ModelError",
    "Observation",
    "Score",
    "cepstral_features",
    "measure_laughs",
    "measure_speech",
    "measure_vowel",
    "stream_file",
]

# Imported on first use, so that `laughline --help` loads neither numpy nor a model.
_MODULES = {
    "Episode": "detect.detector",
    "LaughDetector": "detect.detector",
    "LaughMeasures": "detect.measures",
    "Observation": "data.scores",
    "Score": "data.scores",
    "stream_file": "audio.files",
    **dict.fromkeys(["cepstral_features", "measure_laughs", "measure_speech", "measure_vowel"], "api"),
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'laughline' has no attribute {name!r}")
    return getattr(import_module(f"laughline.{_MODULES[name]}"), name)
