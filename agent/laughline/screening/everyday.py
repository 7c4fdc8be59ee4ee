"""Measures a sample of one person's everyday talk. It gets no score: no cut-off was ever set on such talk."""

from laughline.audio import SAMPLE_RATE, Samples
from laughline.features.speech.meter import SpeechMeter

_MIN_STRETCH_S = 5  # a sentence or two. Many such stretches make up a day's mean
# One stretch may be measured for each interval that passes. Unused allowances add up, so that a day of
# little talk still reaches the five events that its statistics need.
_INTERVAL_S, _MAX_ALLOWANCE = 300, 16


class TalkSampler:
    def __init__(self) -> None:
        self._allowance = float(_MAX_ALLOWANCE)

    def wait(self, seconds: float) -> None:
        self._allowance = min(_MAX_ALLOWANCE, self._allowance + seconds / _INTERVAL_S)

    def measure(self, stretch: Samples) -> dict[str, float | None]:
        """Return no measures for a stretch that is not in the sample, or is unfit to measure."""
        if self._allowance < 1 or len(stretch) < _MIN_STRETCH_S * SAMPLE_RATE:
            return {}
        self._allowance -= 1
        meter = SpeechMeter()
        meter.push(stretch)
        result = meter.result()
        return result.measures if result.problem in (None, "too_short") else {}
