"""Makes one person's voice print from their recordings, for `voice enrol`."""

from collections.abc import Callable
from pathlib import Path

from laughline.audio.files import stream_file
from laughline.data.errors import InputError
from laughline.data.records import Person
from laughline.data.voices import VoicePrint
from laughline.detect.enrolment import MIN_SPEECH_S
from laughline.device.store import voices
from laughline.device.store.database import read_store
from laughline.features.speech.meter import SpeechMeter
from laughline.host.workers import OnProgress
from laughline.pipeline import Pipeline


class Enrolment:
    """Call `hear_file` for each recording, and then `store`. A home with no free place is refused at once."""

    def __init__(self, state_dir: Path, name: str) -> None:
        with read_store(state_dir) as connection:
            voices.require_free_place(connection, name)
        self._state_dir, self._name = state_dir, name
        self.heard = Pipeline(state_dir).checked().enroller()

    def hear_file(self, path: Path, on_progress: OnProgress) -> None:
        """Take in a recording, and refuse one that holds two people's speech."""
        meter, laughs_before = SpeechMeter(), len(self.heard.laughs)
        try:
            for chunk in stream_file(path, on_progress):
                self.heard.push(chunk)
                meter.push(chunk)
        finally:
            self.heard.flush()
        # Laughter is far higher than speech, and would pass for a second voice.
        if len(self.heard.laughs) == laughs_before and meter.result().problem == "several_voices":
            raise InputError(
                f"{path}: this sounds like two people; record {self._name} with nobody else speaking"
            )

    def store(
        self, *, sounds_alike: bool, everyday_speech: bool | Callable[[], bool] | None, now: float
    ) -> tuple[VoicePrint, Person | None]:
        """Store the print, and return it with any other resident whom it sounds like.

        `everyday_speech` is the person's answer, or asks for it if speech was heard. None keeps their last.
        """
        if (voice := self.heard.voice()) is None:
            raise InputError(
                f"no laugh and under {MIN_SPEECH_S} s of speech were heard, so nothing was stored; "
                "record about a minute of reading and a few laughs"
            )
        if (other := voices.soundalike(self._state_dir, self._name, voice)) and not sounds_alike:
            raise InputError(
                f"this sounds like {other.name}, who has a voice print, so nothing was stored. If it is the "
                f"same person, enrol them as {other.name}. If not, add --sounds-alike"
            )
        if callable(everyday_speech):
            everyday_speech = everyday_speech() if voice.speech else None
        stored = voices.enrol(self._state_dir, self._name, voice, everyday_speech=everyday_speech, now=now)
        return stored, other
