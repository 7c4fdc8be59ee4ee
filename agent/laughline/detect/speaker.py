"""Whose voice: embeds sounds, and compares them with the household's voice prints."""

from collections.abc import Callable, Sequence
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from laughline.audio import Samples
from laughline.data.errors import ModelError
from laughline.data.voices import VoicePrint, unpack
from laughline.detect.encoder import ENCODER_SHAPE, has_voice_features, voice_features
from laughline.detect.laugh_backend import LaughBackend
from laughline.detect.spectrogram import MEL_BANDS
from laughline.detect.speech_backend import SpeechBackend, is_doubtful
from laughline.models.card import MODEL_FILE
from laughline.models.model import Model
from laughline.models.runtime import Session

Embedding = NDArray[np.float32]

INPUT_NAMES = [f"mel_{band}" for band in range(MEL_BANDS)]
_LEAD = 0.05  # over the next best print. With less, two residents are equally likely
# An echo keeps the level from falling fast. Among the held-out people, it fell by under 10 dB in 80 ms across
# a room and by over 11 dB close by.
_FAR_AND_NEAR_FALL_DB = (9, 12)
_FALL_FRAMES = 8
_VOICE_BANDS = slice(8, 50)


class VoiceSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """A voice model's thresholds, besides the card's own, which is that for speech."""

    front_end: Literal[1]
    laugh_threshold: float  # between two prints; and for a heard laugh, if the card has no backend
    check_threshold: float  # between a print and a whole reading, which agree more than a stretch does
    turn_threshold: float  # a window of talk that is less like the ones before it is someone else's


class VoiceEncoder:
    """A voice model. Its small network hears every sound, and the detector's encoder a stretch of talk."""

    # To the encoder, two voices sound more alike if both are far, and more so if both are near. So talk
    # from close by gets a shorter embedding, as does a print from afar, and a short one needs a closer match.
    _far_and_near_trust = (1.0, 0.65)

    def __init__(self, model: Model) -> None:
        self.model, self.settings = model, model.settings(VoiceSettings)
        if model.card.inputs != INPUT_NAMES:
            raise ModelError(f"{model.directory}: this agent cannot match its features; train it again")
        self.size = len(model.sessions[MODEL_FILE].run(np.ones((1, MEL_BANDS, MEL_BANDS)))[0])
        try:
            self.laugh_backend: LaughBackend | None = msgspec.convert(model.card.backend, LaughBackend | None)
            if self.laugh_backend:
                self.laugh_backend.normalise(np.ones(self.size, np.float32))
            self.speech_backend = SpeechBackend(model) if model.card.speech_backend else None
        except ValueError as error:
            raise ModelError(f"{model.directory}: the card's backend is damaged ({error})") from error

    def embed(self, mel: NDArray[np.float32]) -> Embedding:
        """Return the unit vector of (frames, MEL_BANDS) energies."""
        embedding: Embedding = self.model.sessions[MODEL_FILE].run(mel[None])[0]
        return embedding

    def embed_talk(self, mel: NDArray[np.float32]) -> Embedding:
        return self.embed(mel)

    def embed_stretch(self, encoder: Session | None, talk: Samples, how_near: float) -> Embedding | None:
        """Return the encoder's embedding of talk with no pauses, unless either model is too old for that."""
        if not (self.speech_backend and encoder and has_voice_features(encoder)):
            return None
        features = [voice_features(encoder, window) for window in self._windows(talk)]
        trust = np.interp(how_near, (0, 1), self._far_and_near_trust)
        return self.speech_backend.embed(np.array(features)) * np.float32(trust)

    def _windows(self, talk: Samples) -> list[Samples]:
        """Return the middle of the talk, repeated if it is short. More of it adds little."""
        size = ENCODER_SHAPE[1]
        return [np.resize(talk[max(0, len(talk) - size) // 2 :], size)]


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
        self._backend = encoder.speech_backend if kind == "speech" else None
        self.encoded: dict[str, Embedding] = {}  # the encoder's part of each print that has one
        if self._backend:
            parts = {each.pseudonym: np.array(each.encoder_speech, np.float32) for each in usable}
            self.encoded = {who: parts[who] for who in self.people if len(parts[who]) == self._backend.size}

    def needs_encoder(self, embedding: Embedding) -> bool:
        """Whether the encoder's embedding of the same talk could change whose it is."""
        scores = dict(zip(self.people, self._scores(embedding), strict=True))
        return any(is_doubtful(scores[each]) for each in self.encoded)

    def whose(self, embedding: Embedding, encoded: Embedding | None = None) -> str:
        """Return a pseudonym, or an empty string for the room. `encoded` is the encoder's embedding."""
        scores = self._scores(embedding)
        margins = scores - self._threshold
        for i, each in enumerate(self.people):
            if self._backend and encoded is not None and each in self.encoded:
                score = self._backend.score(scores[i], self.encoded[each], encoded)
                margins[i] = score - self._backend.thresholds.threshold
        contenders = np.count_nonzero(margins > margins.max() - _LEAD)
        is_clear = margins.max() >= 0 and contenders == 1
        return self.people[int(margins.argmax())] if is_clear else ""

    def nearest(self, embedding: Embedding) -> str:
        return self.people[int(self._scores(embedding).argmax())]

    def _scores(self, embedding: Embedding) -> NDArray[np.float32]:
        return np.asarray(self._vectors @ self._normalise(embedding))


def nearness(mel: NDArray[np.float32]) -> float:
    """Return 0 for talk from across a room, and up to 1 for talk from close by."""
    level_db = 10 * np.log10(mel[:, _VOICE_BANDS].sum(axis=1) + 1e-12)
    fall_db = np.quantile(level_db[:-_FALL_FRAMES] - level_db[_FALL_FRAMES:], 0.95)
    return float(np.interp(fall_db, _FAR_AND_NEAR_FALL_DB, (0, 1)))


def direction(embeddings: Sequence[Embedding] | Embedding) -> Embedding:
    """Return the unit vector along the mean of some embeddings."""
    total = np.sum(embeddings, axis=0)
    return np.asarray(total / (np.linalg.norm(total) + 1e-12), np.float32)


def combined(embeddings: Sequence[Embedding], weights: Sequence[float] | None = None) -> Embedding:
    """Return the direction of some embeddings, at their mean length. A short one is less to be trusted."""
    length = np.average(np.linalg.norm(embeddings, axis=1), weights=weights)
    return np.asarray(length * direction([np.average(embeddings, axis=0, weights=weights)]), np.float32)
