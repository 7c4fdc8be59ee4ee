"""The measures of repeated syllables, and why a take may give none. It imports no signal code."""

from typing import Literal

from laughline.data.measures import Measure

SYLLABLE_MEASURES = (
    Measure("syllable_rate_hz", "Repetition rate", "Hz"),
    Measure("syllable_sd_ms", "Repetition irregularity (SD)", "ms"),
)

MAX_SYLLABLES_S = 120  # of one take

SyllableProblem = Literal["silence", "too_short", "no_rhythm"]

SYLLABLE_ADVICE = {
    "silence": "Only silence was heard. Check the microphone, and move closer.",
    "too_short": "Too few syllables were heard. Repeat “pa-ta-ka” for about five seconds, on one breath.",
    "no_rhythm": "No steady repetition stood out. Say only “pa-ta-ka”, close to the microphone.",
    "no_model": "Repeated syllables are only measured; no model scores them.",
}
