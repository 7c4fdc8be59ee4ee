"""The measures of connected speech, and why speech may get no score. It imports no signal code."""

import re
import unicodedata
from typing import Literal

from laughline.data.measures import Measure

KIOSK_TEXT = "market"  # the name of the story that the kiosk shows, in each language
TEXT_RULE = "must be a name of up to 40 letters and digits, such as north-wind, and not the text itself"

_RATE_EDGES_HZ = (2, 2.4, 2.8, 3.2, 3.6, 4, 4.4, 4.8, 5.2)

# What a clinician reads first, and what is followed for change.
WATCHED_SPEECH_MEASURES = (
    Measure("f0_sd_semitones", "Pitch spread (SD)", "{semitone}", (1.2, 1.5, 1.8, 2.1, 2.4, 2.7, 3, 3.4, 4)),
    Measure("loudness_sd_db", "Loudness variation (SD)", "dB", (1.5, 2, 2.4, 2.8, 3.2, 3.6, 4, 4.5, 5)),
    Measure("pause_percent", "Time in pauses", "%", (10, 15, 20, 25, 30, 35, 40, 50, 60)),
    Measure("pause_mean_s", "Pause length", "s", (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.2, 1.4)),
    Measure("speech_rate_hz", "Syllables a second", "Hz", _RATE_EDGES_HZ),
)
SPEECH_MEASURES = (
    *WATCHED_SPEECH_MEASURES,
    Measure("articulation_rate_hz", "Syllables a second, without pauses", "Hz", _RATE_EDGES_HZ),
    Measure(
        "rate_change_percent", "Change of rate, start to end", "%", (-60, -40, -20, -10, 0, 10, 20, 40, 60)
    ),
    Measure("f0_hz", "Pitch", "Hz", (90, 105, 120, 140, 160, 180, 205, 235, 270)),
    Measure("speech_s", "Length of the speech", "s", (12, 15, 18, 21, 25, 30, 45, 60, 90)),
)

SpeechProblem = Literal[
    "silence",
    "noise",
    "music",
    "vowel",
    "too_short",
    "several_voices",
    "background",
    "syllables",
    "no_pauses",
    "sped_up",
]

SPEECH_ADVICE = {
    "silence": "Only silence was heard. Check the microphone, move closer, and speak.",
    "noise": "There was too much noise to hear speech clearly. Make the room quiet, or move closer.",
    "music": "That sounded like music or singing. Turn any music off, and read or talk as usual.",
    "vowel": "That sounded like a held vowel. Read or talk as usual; `laughline vowel` measures vowels.",
    "too_short": "There were under ten seconds of speech. Read or talk for about a minute.",
    "several_voices": "That sounded like two people. Record one person, with nobody else speaking.",
    "background": "Talk or music was too loud behind the voice. Turn any radio off, and ask for quiet.",
    "syllables": "That sounded like one syllable over and over. Read or talk as usual.",
    "no_pauses": "No pause for breath was heard. Use an unedited recording, with nobody else speaking.",
    "sped_up": "The speech is too high and fast. The file may state a wrong sample rate; export it again.",
    "unfamiliar": "The speech is unlike any that the model knows, or the room hid a measure that it needs.",
    "unvalidated": "The speech model has not held in its latest test, so it gives no score.",
    "no_model": "No speech model is installed. Train one with `laughline train speech`.",
}
# For a clinician, who reads of it later.
SPEECH_REASONS = {"unfamiliar": "the speech was unlike any that the model knows, or the room hid a measure"}


def language_code(text: str) -> str | None:
    """Return `it` for `IT` or `it-CH`, and None for anything else. `ita` would miss the cut-off of `it`."""
    match = re.fullmatch(r"([a-z]{2})([-_]\w+)*", unicodedata.normalize("NFKC", text).strip().casefold())
    return match[1] if match else None


def text_name(written: str) -> str | None:
    """Return `north-wind` for `North Wind` or `north_wind`, and None for what is no short name."""
    words = re.split(r"[\s_'’.-]+", unicodedata.normalize("NFKC", written).casefold())
    name = "-".join(filter(None, words))
    return name if re.fullmatch(r"[\w-]{1,40}", name) else None
