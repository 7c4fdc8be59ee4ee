"""One take of a sustained vowel: its measures, what is wrong with it if anything, and its screening score."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.errors import InputError
from laughline.data.scores import Observation
from laughline.data.vowel_inputs import INPUT_NAMES
from laughline.features.signals import Signal
from laughline.features.vowel.inputs import VowelSettings, model_inputs
from laughline.features.vowel.measures import measure
from laughline.features.vowel.noise import MIN_SCORED_SNR_DB, withheld
from laughline.features.vowel.phonation import Take, analyse
from laughline.features.vowel.quality import find_problem
from laughline.features.vowel.room import SPOILED_MEASURES, room_faults
from laughline.models.model import Model
from laughline.screening.screener import Screener

MAX_TAKE_S = 120  # few people can hold a vowel for 40
_ROUNDING_CODECS = ("pcm_mulaw", "pcm_alaw")  # a telephone's, which keep the waveform
_FALSIFYING_PROBLEMS = ("background", "gap", "sped_up")  # the measures would look real, and be wrong


def observe_file(path: Path, screener: Screener, *, detector: Model | None = None) -> Observation:
    from laughline.audio.files import read_recording  # a guided check needs no decoder

    recording = read_recording(path, max_seconds=MAX_TAKE_S)
    lossy_codec = recording.codec if recording.is_lossy else None
    return observe(recording.samples, screener, lossy_codec=lossy_codec, detector=detector)


def observe(
    samples: Samples,
    screener: Screener,
    *,
    lossy_codec: str | None = None,
    detector: Model | None = None,
    keep_inputs: bool = False,
    kept_names: Sequence[str] = INPUT_NAMES,
) -> Observation:
    """Measure and score one take. One with a problem still gets each measure that holds.

    `lossy_codec` names one that the take went through, and `detector` is the site's own, if it has one.
    With `keep_inputs`, `features` holds the inputs that `kept_names` lists.
    """
    if len(samples) > MAX_TAKE_S * SAMPLE_RATE:
        raise InputError(f"a take is longer than the limit of {MAX_TAKE_S} s; cut it shorter")
    take = analyse(samples)
    problem = find_problem(take)
    # The detector only names a take that has already failed, so it can never reject a shaky voice.
    if problem in ("speech", "noise", "too_short") and _holds_laughter(samples, detector):
        problem = "laughter"
    is_lossy = lossy_codec not in (None, *_ROUNDING_CODECS)
    measures = measure(None if problem in _FALSIFYING_PROBLEMS else take.phonation)
    faults = [] if problem else room_faults(take, measures["shimmer_local_percent"])
    for fault in faults:
        measures |= {name: None for name in measures if name.startswith(SPOILED_MEASURES[fault])}
    measures |= dict.fromkeys(withheld(take.snr_db, is_lossy=is_lossy))
    # A soft voice is still the person's, and another try would not change it. So it is no `problem`.
    unfit = problem or ("too_quiet" if take.snr_db < MIN_SCORED_SNR_DB else None)
    return Observation(
        kind="vowel",
        measures=measures | {"snr_db": take.snr_db if np.isfinite(take.snr_db) else None},
        problem=problem,
        room_faults=tuple(faults),
        score=screener.score(lambda: _inputs(take, screener.input_names), unfit),
        features={VowelSettings(): _inputs(take, kept_names)} if keep_inputs and not unfit else {},
    )


def scorable_inputs(samples: Samples, names: Sequence[str] = INPUT_NAMES) -> Signal | None:
    """Return only what a model would read of a take, or None if `observe` would give it to no model."""
    take = analyse(samples)
    return None if take.snr_db < MIN_SCORED_SNR_DB or find_problem(take) else _inputs(take, names)


def _inputs(take: Take, names: Sequence[str]) -> Signal:
    assert take.phonation is not None  # a take without one has a problem
    return model_inputs(take.phonation, names)


def _holds_laughter(samples: Samples, model: Model | None) -> bool:
    from laughline.detect.detector import LaughDetector  # a good take needs none

    detector = LaughDetector(model)
    return bool(detector.push(samples) + detector.flush())
