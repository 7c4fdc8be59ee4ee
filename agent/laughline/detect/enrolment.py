"""Hears one person's speech and laughs, for a voice print. It keeps embeddings, and no sound."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples
from laughline.data.voices import Voice
from laughline.detect import SLOT_S
from laughline.detect.detector import Decision, LaughDetector
from laughline.detect.speaker import Embedding, VoiceEncoder, combined, direction
from laughline.detect.talk import Stretch, TalkFinder
from laughline.models.model import Model

MIN_SPEECH_S = 5
_DOUBTFUL_PROBABILITY = 0.1  # the detector's own threshold allows for a whole day of other sounds
_FAR_SHARE = 0.6  # the weight of the copy with a room added
# An echo keeps the level from falling fast. Among the held-out people, it fell by under 10 dB in 80 ms across
# a room and by over 11 dB close by, and a print from afar needed a threshold 1.3 times as high.
_FAR_AND_NEAR_FALL_DB = (9, 12)
_FALL_FRAMES = 8
_FAR_TRUST = 0.77
_VOICE_BANDS = slice(8, 50)
_RT60_FRAMES, _ECHO_DB = (40, 80), (0, 8)  # as measured in homes
_NOISE_SHARE = 0.02


class EnrolmentEncoder(VoiceEncoder):
    """Embeds each sound also with a room added, since a person enrols close by and is heard from afar."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._rng = np.random.default_rng(0)

    def embed(self, mel: NDArray[np.float32]) -> Embedding:
        near, far = super().embed(mel), super().embed(_across_a_room(mel, self._rng))
        return direction([(1 - _FAR_SHARE) * near, _FAR_SHARE * far])

    def embed_talk(self, mel: NDArray[np.float32]) -> Embedding:
        """Return the embedding, shortened if it was heard from afar, so that it needs a closer match."""
        level_db = 10 * np.log10(mel[:, _VOICE_BANDS].sum(axis=1) + 1e-12)
        fall_db = np.quantile(level_db[:-_FALL_FRAMES] - level_db[_FALL_FRAMES:], 0.95)
        return self.embed(mel) * np.float32(np.interp(fall_db, _FAR_AND_NEAR_FALL_DB, (_FAR_TRUST, 1)))


class Enroller:
    """Collects one person's embeddings. Push each recording in chunks, and `flush` after it.

    `takes` is what to take from the next chunks. With `trusts_recordings`, a recording with no speech and
    no sure laugh gives its doubtful laughs.
    """

    def __init__(self, detector: Model, encoder: VoiceEncoder, *, trusts_recordings: bool = True) -> None:
        self.takes: Literal["speech", "laugh", "both"] = "both"
        self.stretches: list[tuple[float, Embedding]] = []  # each with its seconds
        self.laughs: list[Embedding] = []
        self._encoder, self._trusts_recordings = encoder, trusts_recordings
        self._doubtful: list[Embedding] = []  # of this recording
        self._earlier = 0, 0.0  # the laughs and the seconds of speech before it
        self._detector = LaughDetector(detector, on_decision=self._add_laugh)
        self._finder = TalkFinder(self._detector.segmenter, self._encoder, self._add_stretch)
        self._detector.segmenter.on_block = self._finder.add

    @property
    def speech_s(self) -> float:
        return sum(seconds for seconds, _ in self.stretches)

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
        speech = speech_print(self.stretches).tolist() if self.speech_s >= MIN_SPEECH_S else []
        # The mean is not scaled to unit length, so more laughs make a stranger's score steadier, not higher.
        laugh = np.mean(self.laughs, axis=0).tolist() if self.laughs else []
        if not (speech or laugh):
            return None
        return Voice(
            model=self._encoder.model.id,
            speech=tuple(speech),
            laugh=tuple(laugh),
            speech_threshold=self._encoder.settings.check_threshold,
            laugh_threshold=self._encoder.settings.laugh_threshold,
        )

    def _add_stretch(self, stretch: Stretch) -> None:
        if self.takes != "laugh":
            self.stretches.append(((stretch.span.stop - stretch.span.start) * SLOT_S, stretch.embedding))

    def _add_laugh(self, decision: Decision) -> None:
        is_sure = decision.verdict == "laugh"
        may_be = decision.verdict != "too short" and decision.laugh_probability >= _DOUBTFUL_PROBABILITY
        if self.takes != "speech" and (is_sure or (may_be and self._trusts_recordings)):
            embedding = self._encoder.embed(self._detector.segmenter.mel(decision.span))
            (self.laughs if is_sure else self._doubtful).append(embedding)


def speech_print(stretches: list[tuple[float, Embedding]]) -> Embedding:
    return combined([embedding for _, embedding in stretches], [seconds for seconds, _ in stretches])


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
