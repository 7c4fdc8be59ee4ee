"""Hears one person's speech and laughs, for a voice print. It keeps embeddings, and no sound."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples
from laughline.data.voices import Voice
from laughline.detect import SLOT_S
from laughline.detect.detector import Decision, LaughDetector
from laughline.detect.encoder import ENCODER_FILE, ENCODER_SHAPE
from laughline.detect.speaker import Embedding, VoiceEncoder, combined, direction, nearness
from laughline.detect.talk import Stretch, TalkFinder
from laughline.features.rooms import room_response, through, with_noise
from laughline.models.model import Model

MIN_SPEECH_S = 5
_DOUBTFUL_PROBABILITY = 0.1  # the detector's own threshold allows for a whole day of other sounds
_FAR_SHARE = 0.6  # the weight of the copy with a room added
_FAR_TRUST = 0.77  # among the held-out people, a print from afar needed a threshold 1.3 times as high
_RT60_FRAMES, _ECHO_DB = (40, 80), (0, 8)  # as measured in homes
_NOISE_SHARE = 0.02
_ROOM_SNR_DB = 20


class HeardStretch(NamedTuple):
    seconds: float
    embedding: Embedding
    encoded: Embedding | None  # the encoder's embedding


class EnrolmentEncoder(VoiceEncoder):
    """Embeds each sound also with a room added, since a person enrols close by and is heard from afar."""

    _far_and_near_trust = (0.88, 1.0)

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._rng, self._room_rng = np.random.default_rng(0), np.random.default_rng(1)

    def embed(self, mel: NDArray[np.float32]) -> Embedding:
        near, far = super().embed(mel), super().embed(_across_a_room(mel, self._rng))
        return direction([(1 - _FAR_SHARE) * near, _FAR_SHARE * far])

    def embed_talk(self, mel: NDArray[np.float32]) -> Embedding:
        """Return the embedding, shortened if it was heard from afar, so that it needs a closer match."""
        return self.embed(mel) * np.float32(np.interp(nearness(mel), (0, 1), (_FAR_TRUST, 1)))

    def _windows(self, talk: Samples) -> list[Samples]:
        """Return all of the talk, as it is and through simulated rooms."""
        size, rng = ENCODER_SHAPE[1], self._room_rng
        near = [np.resize(part, size) for part in np.array_split(talk, max(1, round(len(talk) / size)))]
        far = [through(window, room_response(rng, far=True), rng) for window in near]
        return near + [with_noise(window, rng, _ROOM_SNR_DB) for window in far]


class Enroller:
    """Collects one person's embeddings. Push each recording in chunks, and `flush` after it.

    `takes` is what to take from the next chunks. With `trusts_recordings`, a recording with no speech and
    no sure laugh gives its doubtful laughs.
    """

    def __init__(self, detector: Model, encoder: VoiceEncoder, *, trusts_recordings: bool = True) -> None:
        self.takes: Literal["speech", "laugh", "both"] = "both"
        self.stretches: list[HeardStretch] = []
        self.laughs: list[Embedding] = []
        self._encoder, self._trusts_recordings = encoder, trusts_recordings
        self._doubtful: list[Embedding] = []  # of this recording
        self._earlier = 0, 0.0  # the laughs and the seconds of speech before it
        self._detector = LaughDetector(detector, on_decision=self._add_laugh)
        self._finder = TalkFinder(self._detector.segmenter, self._encoder, self._add_stretch)
        self._detector.segmenter.on_block = self._finder.add

    @property
    def speech_s(self) -> float:
        return sum(each.seconds for each in self.stretches)

    def push(self, samples: Samples) -> None:
        self._detector.push(samples)

    def flush(self) -> None:
        """End a recording, or cross a gap in it. No audio is left afterwards."""
        self._detector.flush()
        laughs, speech_s = self._earlier
        if len(self.laughs) == laughs and self.speech_s - speech_s < MIN_SPEECH_S:
            self.laughs += self._doubtful
        self._doubtful, self._earlier = [], (len(self.laughs), self.speech_s)

    def voice(self) -> Voice | None:
        """Return what was heard so far, unless it is too little."""
        speech, encoded = self._speech_print() if self.speech_s >= MIN_SPEECH_S else ([], [])
        # The mean is not scaled to unit length, so more laughs make a stranger's score steadier, not higher.
        laugh = np.mean(self.laughs, axis=0).tolist() if self.laughs else []
        if not (speech or laugh):
            return None
        backend = self._encoder.speech_backend
        return Voice(
            model=self._encoder.model.id,
            speech=tuple(speech),
            encoder_speech=tuple(encoded),
            laugh=tuple(laugh),
            speech_threshold=self._encoder.settings.check_threshold,
            encoder_threshold=backend.thresholds.check_threshold if backend else 1,
            laugh_threshold=self._encoder.settings.laugh_threshold,
        )

    def _speech_print(self) -> tuple[list[float], list[float]]:
        """Return the network's part and the encoder's."""
        seconds = [each.seconds for each in self.stretches]
        speech = combined([each.embedding for each in self.stretches], seconds)
        encoded = [each.encoded for each in self.stretches if each.encoded is not None]
        return speech.tolist(), combined(encoded, seconds).tolist() if encoded else []

    def _add_stretch(self, stretch: Stretch) -> None:
        if self.takes != "laugh":
            encoder = self._detector.model.sessions.get(ENCODER_FILE)
            encoded = self._encoder.embed_stretch(
                encoder, stretch.talk(self._detector.segmenter), stretch.nearness
            )
            seconds = (stretch.span.stop - stretch.span.start) * SLOT_S
            self.stretches.append(HeardStretch(seconds, stretch.embedding, encoded))

    def _add_laugh(self, decision: Decision) -> None:
        is_sure = decision.verdict == "laugh"
        may_be = decision.verdict != "too short" and decision.laugh_probability >= _DOUBTFUL_PROBABILITY
        if self.takes != "speech" and (is_sure or (may_be and self._trusts_recordings)):
            embedding = self._encoder.embed(self._detector.segmenter.mel(decision.span))
            (self.laughs if is_sure else self._doubtful).append(embedding)


def _across_a_room(mel: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    """Add an echo and a noise to (frames, bands) energies."""
    decay = 1e-6 ** (np.arange(_RT60_FRAMES[1]) / rng.uniform(*_RT60_FRAMES))
    echo = decay / decay.sum() * 10 ** (rng.uniform(*_ECHO_DB) / 10)
    heard = mel + np.column_stack([np.convolve(band, echo)[: len(mel)] for band in mel.T])
    colour = (np.arange(mel.shape[1]) + 3.0) ** rng.uniform(-1, 1)
    noise = colour * _NOISE_SHARE * heard.mean() / colour.mean()
    voice_scatter = rng.lognormal(0, 0.4, mel.shape)
    noise_scatter = rng.lognormal(0, 0.6, mel.shape)
    return np.asarray(heard * voice_scatter + noise * noise_scatter, np.float32)
