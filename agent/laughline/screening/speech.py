"""A reading, or a stretch of talk: its measures and its screening score."""

from collections.abc import Iterable

from laughline.audio import Samples
from laughline.data.scores import Observation
from laughline.features.speech.meter import SpeechMeter, SpeechResult
from laughline.screening.inputs import measure_inputs
from laughline.screening.screener import Screener

# What a site's model reads unless it chooses: the measures that no room withholds, and no sign of sex.
INPUT_NAMES = ["log_f0_sd_semitones", "log_pause_mean_s", "pause_percent", "speech_rate_hz"]


def observe(chunks: Iterable[Samples], screener: Screener) -> Observation:
    """Measure and score one person's speech, given as chunks of any size."""
    meter = SpeechMeter()
    for chunk in chunks:
        meter.push(chunk)
    return scored(meter.result(), screener)


def scored(result: SpeechResult, screener: Screener) -> Observation:
    """Score what a `SpeechMeter` gave."""
    score = screener.score(lambda: measure_inputs(result.measures, screener.input_names), result.problem)
    return Observation(kind="speech", measures=result.measures, problem=result.problem, score=score)
