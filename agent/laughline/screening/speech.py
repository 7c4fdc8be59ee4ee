"""A reading, or a stretch of talk: its measures and its screening score."""

from collections.abc import Iterable

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.scores import Observation
from laughline.features.speech.meter import SpeechMeter, SpeechResult
from laughline.screening.inputs import measure_inputs
from laughline.screening.screener import Screener

# What a site's model reads unless it chooses: the measures that no room withholds, and no sign of sex.
INPUT_NAMES = ["log_f0_sd_semitones", "log_pause_mean_s", "pause_percent", "speech_rate_hz"]
_STEP_SAMPLES = 10 * SAMPLE_RATE


class SpeakerMeter(SpeechMeter):
    """A `SpeechMeter` that also leaves out the turns in which the voice network hears someone else."""

    def __init__(self) -> None:
        # A listener that never measures speech is spared the voice code.
        from laughline.screening.turns import TurnFinder

        self._turns = TurnFinder()
        super().__init__(self._turns.others)

    def push(self, samples: Samples) -> None:
        for start in range(0, len(samples), _STEP_SAMPLES):  # in step, since the finder forgets
            self._turns.push(samples[start : start + _STEP_SAMPLES])
            super().push(samples[start : start + _STEP_SAMPLES])


def observe(chunks: Iterable[Samples], screener: Screener) -> Observation:
    """Measure and score one person's speech, given as chunks of any size."""
    meter = SpeakerMeter()
    for chunk in chunks:
        meter.push(chunk)
    return scored(meter.result(), screener)


def scored(result: SpeechResult, screener: Screener) -> Observation:
    """Score what a `SpeechMeter` gave."""
    score = screener.score(lambda: measure_inputs(result.measures, screener.input_names), result.problem)
    return Observation(kind="speech", measures=result.measures, problem=result.problem, score=score)
