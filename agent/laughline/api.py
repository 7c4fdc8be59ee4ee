"""What the commands do, for a Python program. Nothing here stores anything.

A `source` is a file's path, or mono samples at 16 kHz with full scale at 1. A `model` is a model's folder.
"""

from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples, is_sound
from laughline.data.errors import InputError
from laughline.data.scores import Observation
from laughline.features import cepstra
from laughline.features.settings import BANKS, Bank, CepstralSettings
from laughline.models.card import Kind
from laughline.models.model import Model
from laughline.models.registry import SHIPPED, named_model
from laughline.screening import speech, vowel
from laughline.screening.screener import Screener, find_screener

FilePath = str | PathLike[str]
Source = FilePath | NDArray[np.floating]

# An array is cut up as a file is, so that a long one takes no more working memory than a short one.
_CHUNK_SAMPLES = 65_536


def cepstral_features(source: Source, bank: Bank = "mfcc") -> dict[str, float]:
    """Return the 156 cepstral values of a whole recording, by name."""
    if bank not in BANKS:
        raise InputError(f"there is no bank called {bank!r}; use one of {', '.join(BANKS)}")
    settings = CepstralSettings(bank)
    return dict(
        zip(settings.names, cepstra.cepstral_features(_chunks(source), settings).tolist(), strict=True)
    )


def measure_laughs(source: Source, model: FilePath | None = None) -> list[Observation]:
    """Find and measure the laughs in a recording. `model` is a laugh screening model, or a detector."""
    from laughline.pipeline import Pipeline

    named = [] if model is None else [named_model(Path(model))]
    pipeline = Pipeline(None, [_shipped_detector(), *named])
    return [laugh for chunk in _chunks(source) for laugh in pipeline.push(chunk)] + pipeline.flush()


def measure_vowel(source: Source, model: FilePath | None = None) -> Observation:
    """Measure one take of a sustained vowel. It gets a score only from a model that is named."""
    screener = _screener("vowel", model)
    if isinstance(source, np.ndarray):
        return vowel.observe(_samples(source), screener)
    return vowel.observe_file(Path(source), screener)


def measure_speech(source: Source, model: FilePath | None = None) -> Observation:
    """Measure one person's reading or talk, and score it with the shipped model unless another is named."""
    return speech.observe(_chunks(source), _screener("speech", model))


@cache
def _shipped_detector() -> Model:
    """Load the detector once, since that takes as long as hearing a minute of sound."""
    return Model(SHIPPED / "detector", "detector")


def _screener(kind: Kind, model: FilePath | None) -> Screener:
    return find_screener(kind, None, [] if model is None else [named_model(Path(model), kind)])


def _chunks(source: Source) -> Iterable[Samples]:
    if isinstance(source, np.ndarray):
        return np.split(_samples(source), range(_CHUNK_SAMPLES, len(source), _CHUNK_SAMPLES))
    from laughline.audio.files import stream_file

    return stream_file(source)


def _samples(array: NDArray[np.floating]) -> Samples:
    if array.ndim != 1 or array.dtype.kind != "f" or not is_sound(array):
        raise InputError("samples must be one channel of finite floats, at 16 kHz and with full scale at 1")
    return array.astype(np.float32, copy=False)
