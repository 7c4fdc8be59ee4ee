"""A reading, or a stretch of talk: its measures and its screening score."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from laughline.audio import Samples
from laughline.data.errors import ModelError
from laughline.data.scores import Observation
from laughline.data.speech import SPEECH_MEASURES
from laughline.features.signals import Signal
from laughline.features.speech.meter import SpeechMeter, SpeechResult
from laughline.models.model import Model
from laughline.screening.screener import Screener

# Every input that a card may name: a measure, or its logarithm.
_KNOWN_INPUTS = {prefix + measure.name for measure in SPEECH_MEASURES for prefix in ("", "log_")}
# What a site's model reads unless it chooses: the measures that no room withholds, and no sign of sex.
INPUT_NAMES = ["log_f0_sd_semitones", "log_pause_mean_s", "pause_percent", "speech_rate_hz"]
_LOG_FLOOR = 0.01  # under any real speaker's value


class SpeechSettings(Struct, frozen=True, forbid_unknown_fields=True):
    front_end: Literal[1] = 1  # raised whenever an input changes its meaning


def check_model(model: Model) -> None:
    model.settings(SpeechSettings)
    if unknown := set(model.card.inputs) - _KNOWN_INPUTS:
        raise ModelError(f"{model.directory}: this agent does not measure {min(unknown)}; train it again")


def model_inputs(measures: Mapping[str, float | None], names: Sequence[str] = INPUT_NAMES) -> Signal:
    """Return the named inputs, with NaN for a measure that was withheld."""
    values = np.array([measures[name.removeprefix("log_")] for name in names], np.float64)
    return np.where([name.startswith("log_") for name in names], np.log(values.clip(_LOG_FLOOR)), values)


def observe(chunks: Iterable[Samples], screener: Screener) -> Observation:
    """Measure and score one person's speech, given as chunks of any size."""
    meter = SpeechMeter()
    for chunk in chunks:
        meter.push(chunk)
    return scored(meter.result(), screener)


def scored(result: SpeechResult, screener: Screener) -> Observation:
    """Score what a `SpeechMeter` gave."""
    names = screener.model.card.inputs if screener.model else []
    score = screener.score(lambda: model_inputs(result.measures, names), result.problem)
    return Observation(kind="speech", measures=result.measures, problem=result.problem, score=score)
