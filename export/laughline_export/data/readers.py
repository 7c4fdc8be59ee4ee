"""Which reader turns the recordings of each kind of sound into examples."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from laughline.data.vowel_inputs import INPUT_NAMES
from laughline.features.settings import CepstralSettings
from laughline.models.model import Model
from laughline.screening.laugh import ROOM_COPIES
from laughline_export.data.clips import Recordings
from laughline_export.data.extraction import SoundReader
from laughline_export.data.laughs import LaughReader
from laughline_export.data.speech import SpeechReader
from laughline_export.data.vowels import VowelReader

COPIES = {"laugh": ROOM_COPIES, "vowel": 4}  # augmented ones of each sound, in training


@dataclass(frozen=True)
class ReaderOptions:
    detector: Path | None
    recordings: Recordings
    model: Model | None = None  # a finished one, whose inputs are to be computed
    copies: int = 0
    seed: int = 0


def _laugh_reader(options: ReaderOptions) -> LaughReader:
    settings = options.model.settings(CepstralSettings) if options.model else CepstralSettings()
    prosody = options.model is None or options.model.card.inputs != settings.names
    return LaughReader(
        settings, options.copies, options.seed, options.recordings, options.detector, prosody=prosody
    )


def _vowel_reader(options: ReaderOptions) -> VowelReader:
    names = options.model.card.inputs if options.model else INPUT_NAMES
    return VowelReader(options.copies, options.seed, options.detector, names=tuple(names))


def _speech_reader(options: ReaderOptions) -> SpeechReader:
    return SpeechReader(tuple(options.model.card.inputs)) if options.model else SpeechReader()


READERS: dict[str, Callable[[ReaderOptions], SoundReader]] = {
    "laugh": _laugh_reader,
    "vowel": _vowel_reader,
    "speech": _speech_reader,
}
