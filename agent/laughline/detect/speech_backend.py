"""How talk is compared with a print by the detector's encoder, which knows a voice better across a room."""

import zlib

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from laughline.data.fields import Share
from laughline.detect.encoder import VOICE_FEATURES
from laughline.models.model import Model

DISCRIMINANT_FILE, COHORT_FILE = "discriminant.onnx", "cohort.onnx"
_NEAREST_SHARE = 0.3  # of the cohort. Among the held-out people, fewer did worse
# Outside this range of the network's score, asking the encoder changed next to nothing among them.
_DOUBTFUL_SCORES = (0.1, 0.48)
# The encoder counts for about two thirds, and the sum has the scale of the network's cosine.
_NETWORK_WEIGHT, _Z_SCORE_WEIGHT = 1 / 3, 1 / 15


class SpeechThresholds(Struct, frozen=True, forbid_unknown_fields=True):
    threshold: Share  # for a stretch of talk
    check_threshold: Share  # for a whole reading


def is_doubtful(network_score: float) -> bool:
    return _DOUBTFUL_SCORES[0] <= network_score < _DOUBTFUL_SCORES[1]


class SpeechBackend:
    """A linear discriminant of the encoder's features, and a cohort of other voices to score against."""

    def __init__(self, model: Model) -> None:
        self.thresholds = msgspec.convert(model.card.speech_backend, SpeechThresholds)
        if not {DISCRIMINANT_FILE, COHORT_FILE} <= set(model.sessions):
            raise ValueError(f"it needs {DISCRIMINANT_FILE} and {COHORT_FILE}")
        if model.card.graphs[DISCRIMINANT_FILE].input_shape != [1, VOICE_FEATURES]:
            raise ValueError("it reads other features than the encoder gives")
        self._discriminant, self._cohort = model.sessions[DISCRIMINANT_FILE], model.sessions[COHORT_FILE]
        self.size = model.card.graphs[COHORT_FILE].input_shape[-1]
        self.id = f"{zlib.crc32(msgspec.json.encode(self.thresholds)):08x}"

    def embed(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the unit vector of (windows, VOICE_FEATURES) features."""
        embedding = self._discriminant.run(features.mean(axis=0, keepdims=True))[0]
        return np.asarray(embedding / np.linalg.norm(embedding), np.float32)

    def score(self, network_score: float, stored: NDArray[np.float32], heard: NDArray[np.float32]) -> float:
        """Return a stretch's score for a print, from the network's score and the encoder's two embeddings."""
        if not is_doubtful(network_score):
            return network_score
        lengths = np.linalg.norm(stored), np.linalg.norm(heard)  # how far each is trusted
        z_score = self._z_score(stored / lengths[0], heard / lengths[1])
        return float(_NETWORK_WEIGHT * network_score + _Z_SCORE_WEIGHT * lengths[0] * lengths[1] * z_score)

    def _z_score(self, one: NDArray[np.float32], other: NDArray[np.float32]) -> float:
        """Return by how many SDs two unit vectors are more alike than each is to the cohort's nearest voices.

        This is adaptive symmetric normalisation. A voice that is like many needs a closer match.
        """
        cosines = np.sort(self._cohort.run(np.stack([one, other])))
        nearest = cosines[:, -round(_NEAREST_SHARE * cosines.shape[1]) :]
        return float(np.mean((one @ other - nearest.mean(axis=1)) / nearest.std(axis=1)))
