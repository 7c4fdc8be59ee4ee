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
    "Episode": "laughline.detect.detector",
    "LaughDetector": "laughline.detect.detector",
    "LaughMeasures": "laughline.detect.measures",
    "Observation": "laughline.data.scores",
    "Score": "laughline.data.scores",
    "cepstral_features": "laughline.api",
    "measure_laughs": "laughline.api",
    "measure_speech": "laughline.api",
    "measure_vowel": "laughline.api",
    "stream_file": "laughline.audio.files",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'laughline' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
