"""A voice print, and the heard voice from which one is made. Neither ever leaves the device."""

import base64
import math
import struct
from collections.abc import Sequence

from msgspec import Struct

MAX_PRINTS = 4  # each further print is another chance to take a visitor for a resident
MISMATCH = "voice_mismatch"  # the kind of event whose seconds were listened with a print that no longer fits
_MARK = "voice-print:"
PACKED_PATTERN = f"{_MARK}(?:{_MARK}|[A-Za-z0-9+/=])+".encode()  # finds prints in a damaged database

Vector = tuple[float, ...]


class Voice(Struct, frozen=True, kw_only=True):
    """The mean embeddings of what one person said and laughed. One that was not heard is empty."""

    model: str
    speech: Vector
    laugh: Vector
    speech_threshold: float  # a print that is less like this speech is someone else's
    laugh_threshold: float = 0
    encoder_speech: Vector = ()  # the same speech, as the detector's encoder heard it
    encoder_threshold: float = 1  # in place of `speech_threshold`, for a print that has both parts

    @property
    def packed_speech(self) -> str:
        return pack(self.speech) + pack(self.encoder_speech)

    def margin(self, stored: "VoicePrint") -> float:
        """Return by how much this speech is more like a print's than it must be to fit."""
        if stored.model != self.model:
            return -math.inf
        network = cosine(self.speech, unpack(stored.speech))
        if self.encoder_speech and stored.encoder_speech:
            return (network + cosine(self.encoder_speech, stored.encoder_speech)) / 2 - self.encoder_threshold
        return network - self.speech_threshold

    def fits(self, stored: "VoicePrint") -> bool:
        return self.margin(stored) > 0

    def resembles(self, stored: "VoicePrint") -> bool:
        """Whether two prints are of one voice. Laughs say less than speech, so they count only without it."""
        if self.speech and stored.speech:
            return self.fits(stored)
        return (
            stored.model == self.model and likeness(self.laugh, unpack(stored.laugh)) > self.laugh_threshold
        )

    def __repr__(self) -> str:
        return "Voice(...)"


class VoicePrint(Struct, frozen=True, kw_only=True):
    pseudonym: str
    everyday_speech: bool = False  # whether their talk is measured, which takes a consent of its own
    refreshed: int
    model: str = ""  # embeddings from another mean nothing to it. Empty until their voice has been heard
    mismatched: bool = False  # their last guided check did not sound like it
    made_by: str = ""  # the ids of the visits that gave it a whole part, with spaces between
    speech: str = ""  # packed: the network's part, and then the encoder's, unless the print is an older one
    laugh: str = ""

    @property
    def encoder_speech(self) -> Vector:
        return unpack(self.speech.removeprefix(_MARK).partition(_MARK)[2])

    def was_made_by(self, visit: str) -> bool:
        return visit in self.made_by.split()

    def __repr__(self) -> str:
        return f"VoicePrint({self.pseudonym})"


def likeness(one: Vector, other: Vector) -> float:
    return sum(a * b for a, b in zip(one, other, strict=False))


def cosine(one: Vector, other: Vector) -> float:
    """Return the cosine between two vectors, or 0 if either is empty."""
    return likeness(one, other) / (math.hypot(*one) * math.hypot(*other) or 1)


def pack(vector: Sequence[float]) -> str:
    return _MARK + base64.b64encode(struct.pack(f"<{len(vector)}e", *vector)).decode() if vector else ""


def unpack(text: str) -> Vector:
    """Return the first part of a stored print, which is empty if it is damaged."""
    first = text.removeprefix(_MARK).partition(_MARK)[0]
    try:
        return tuple(value for (value,) in struct.iter_unpack("<e", base64.b64decode(first)))
    except (ValueError, struct.error):
        return ()
