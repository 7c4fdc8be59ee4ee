"""What the commands do, for a Python program. Nothing here stores anything.

A `source` is a file's path, or mono samples with full scale at 1, whose rate is `sample_rate`. A file has its
own rate. A `model` is a model's folder.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples, is_sound
from laughline.audio.offset import OffsetRemover
from laughline.audio.resample import Resampler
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


def cepstral_features(
    source: Source, bank: Bank = "mfcc", *, sample_rate: float = SAMPLE_RATE
) -> dict[str, float]:
    """Return the 156 cepstral values of a whole recording, by name."""
    if bank not in BANKS:
        raise InputError(f"there is no bank called {bank!r}; use one of {', '.join(BANKS)}")
    settings = CepstralSettings(bank)
    values = cepstra.cepstral_features(_chunks(source, sample_rate), settings)
    return dict(zip(settings.names, values.tolist(), strict=True))


def measure_laughs(
    source: Source, model: FilePath | None = None, *, sample_rate: float = SAMPLE_RATE
) -> list[Observation]:
    """Find and measure the laughs in a recording. `model` is a laugh screening model, or a detector."""
    from laughline.pipeline import Pipeline

    named = [] if model is None else [named_model(Path(model))]
    pipeline = Pipeline(None, [_shipped_detector(), *named])
    laughs = [laugh for chunk in _chunks(source, sample_rate) for laugh in pipeline.push(chunk)]
    return laughs + pipeline.flush()


def measure_vowel(
    source: Source, model: FilePath | None = None, *, sample_rate: float = SAMPLE_RATE
) -> Observation:
    """Measure one take of a sustained vowel. It gets a score only from a model that is named."""
    screener = _screener("vowel", model)
    if isinstance(source, np.ndarray):
        return vowel.observe(np.concatenate(list(_chunks(source, sample_rate))), screener)
    return vowel.observe_file(Path(source), screener)


def measure_speech(
    source: Source, model: FilePath | None = None, *, sample_rate: float = SAMPLE_RATE
) -> Observation:
    """Measure one person's reading or talk, and score it with the shipped model unless another is named."""
    return speech.observe(_chunks(source, sample_rate), _screener("speech", model))


@cache
def _shipped_detector() -> Model:
    """Load the detector once, since that takes as long as hearing a minute of sound."""
    return Model(SHIPPED / "detector", "detector")


def _screener(kind: Kind, model: FilePath | None) -> Screener:
    return find_screener(kind, None, [] if model is None else [named_model(Path(model), kind)])


def _chunks(source: Source, sample_rate: float) -> Iterable[Samples]:
    """Return a source's sound at 16 kHz."""
    if not isinstance(source, np.ndarray):
        from laughline.audio.files import stream_file

        return stream_file(source)
    if source.ndim != 1 or source.dtype.kind != "f" or not is_sound(source):
        raise InputError("samples must be one channel of finite floats, with full scale at 1")
    chunks = np.split(
        source.astype(np.float32, copy=False), range(_CHUNK_SAMPLES, len(source), _CHUNK_SAMPLES)
    )
    return map(OffsetRemover().remove, _resampled(chunks, Resampler(sample_rate)))  # as a file's are


def _resampled(chunks: Iterable[Samples], resampler: Resampler) -> Iterator[Samples]:
    yield from map(resampler.push, chunks)
    yield resampler.flush()
