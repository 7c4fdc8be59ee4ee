"""Whose voice: embeds mel energies, and compares them with the household's voice prints."""

from collections.abc import Callable, Sequence
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from laughline.data.errors import ModelError
from laughline.data.voices import VoicePrint, unpack
from laughline.detect.laugh_backend import LaughBackend
from laughline.detect.spectrogram import MEL_BANDS
from laughline.models.card import MODEL_FILE
from laughline.models.model import Model

Embedding = NDArray[np.float32]

INPUT_NAMES = [f"mel_{band}" for band in range(MEL_BANDS)]
_LEAD = 0.05  # over the next best print. With less, two residents are equally likely


class VoiceSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """A voice model's thresholds, besides the card's own, which is that for speech."""

    front_end: Literal[1]
    laugh_threshold: float  # between two prints; and for a heard laugh, if the card has no backend
    check_threshold: float  # between a print and a whole reading, which agree more than a stretch does
    turn_threshold: float  # a window of talk that is less like the ones before it is someone else's


class VoiceEncoder:
    def __init__(self, model: Model) -> None:
        self.model, self.settings = model, model.settings(VoiceSettings)
        if model.card.inputs != INPUT_NAMES:
            raise ModelError(f"{model.directory}: this agent cannot match its features; train it again")
        self.size = len(model.sessions[MODEL_FILE].run(np.ones((1, MEL_BANDS, MEL_BANDS)))[0])
        try:
            self.laugh_backend: LaughBackend | None = msgspec.convert(model.card.backend, LaughBackend | None)
            if self.laugh_backend:
                self.laugh_backend.normalise(np.ones(self.size, np.float32))
        except ValueError as error:
            raise ModelError(f"{model.directory}: the card's backend is damaged ({error})") from error

    def embed(self, mel: NDArray[np.float32]) -> Embedding:
        """Return the unit vector of (frames, MEL_BANDS) energies."""
        embedding: Embedding = self.model.sessions[MODEL_FILE].run(mel[None])[0]
        return embedding

    def embed_talk(self, mel: NDArray[np.float32]) -> Embedding:
        return self.embed(mel)


class Matcher:
    """Tells one kind of sound apart by person. Speech and laughs are never compared with each other."""

    def __init__(
        self, encoder: VoiceEncoder, prints: Sequence[VoicePrint], kind: Literal["speech", "laugh"]
    ) -> None:
        self._normalise: Callable[[Embedding], Embedding] = np.asarray
        if kind == "speech":
            self._threshold = encoder.model.card.threshold
        elif backend := encoder.laugh_backend:
            self._threshold, self._normalise = backend.threshold, backend.normalise
        else:
            self._threshold = encoder.settings.laugh_threshold
        usable = [each for each in prints if each.model == encoder.model.id]
        vectors = {each.pseudonym: np.array(unpack(getattr(each, kind)), np.float32) for each in usable}
        self.people = [pseudonym for pseudonym, vector in vectors.items() if len(vector) == encoder.size]
        self._vectors = np.array([self._normalise(vectors[pseudonym]) for pseudonym in self.people])

    def whose(self, embedding: Embedding) -> str:
        """Return a pseudonym, or an empty string for the room."""
        scores = self._scores(embedding)
        contenders = np.count_nonzero(scores > scores.max() - _LEAD)
        is_clear = scores.max() >= self._threshold and contenders == 1
        return self.people[int(scores.argmax())] if is_clear else ""

    def nearest(self, embedding: Embedding) -> str:
        return self.people[int(self._scores(embedding).argmax())]

    def _scores(self, embedding: Embedding) -> NDArray[np.float32]:
        return np.asarray(self._vectors @ self._normalise(embedding))


def direction(embeddings: Sequence[Embedding] | Embedding) -> Embedding:
    """Return the unit vector along the mean of some embeddings."""
    total = np.sum(embeddings, axis=0)
    return np.asarray(total / (np.linalg.norm(total) + 1e-12), np.float32)


def combined(embeddings: Sequence[Embedding], weights: Sequence[float] | None = None) -> Embedding:
    """Return the direction of some embeddings, at their mean length. A short one is less to be trusted."""
    length = np.average(np.linalg.norm(embeddings, axis=1), weights=weights)
    return np.asarray(length * direction([np.average(embeddings, axis=0, weights=weights)]), np.float32)
