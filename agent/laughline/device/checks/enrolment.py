"""Learns one person's voice from their recordings, for `voice enrol`."""

from pathlib import Path

from laughline.audio.files import stream_file
from laughline.data.errors import InputError
from laughline.data.voices import Voice
from laughline.detect.enrolment import MIN_SPEECH_S, Enroller
from laughline.features.speech.meter import SpeechMeter
from laughline.host.workers import OnProgress


def hear_file(enroller: Enroller, name: str, path: Path, on_progress: OnProgress) -> None:
    """Give the enroller a recording, and refuse one that holds two people's speech."""
    meter, laughs_before = SpeechMeter(), len(enroller.laughs)
    try:
        for chunk in stream_file(path, on_progress):
            enroller.push(chunk)
            meter.push(chunk)
    finally:
        enroller.flush()
    # Laughter is far higher than speech, and would pass for a second voice.
    if len(enroller.laughs) == laughs_before and meter.result().problem == "several_voices":
        raise InputError(f"{path}: this sounds like two people; record {name} with nobody else speaking")


def require_voice(enroller: Enroller) -> Voice:
    if (heard := enroller.voice()) is None:
        raise InputError(
            f"no laugh and under {MIN_SPEECH_S} s of speech were heard, so nothing was stored; "
            "record about a minute of reading and a few laughs"
        )
    return heard
