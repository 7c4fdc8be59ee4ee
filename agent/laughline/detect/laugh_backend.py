"""How a laugh is compared with a print: both are normalised against other people's laughs."""

import zlib

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from laughline.data.fields import Share

STORED_TYPE = np.dtype("<f2")


class LaughBackend(Struct, frozen=True, forbid_unknown_fields=True):
    """Centring and whitening for laughs' embeddings, and the cosine from which a laugh is a print's.

    It is no part of the model's id, so it can change while the stored prints stay valid.
    """

    centre: bytes  # the mean embedding of many people's laughs
    axes: bytes  # (axes, size). Each one's squared length is the share of its direction that is removed
    threshold: Share

    @property
    def id(self) -> str:
        return f"{zlib.crc32(msgspec.json.encode(self)):08x}"

    def normalise(self, embedding: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return a unit vector, with less of what all laughs share and of what varies most among them."""
        centre = np.frombuffer(self.centre, STORED_TYPE)
        axes = np.frombuffer(self.axes, STORED_TYPE).reshape(-1, len(centre)).astype(np.float32)
        centred = embedding - centre
        whitened = centred - axes.T @ (axes @ centred)
        return np.asarray(whitened / (np.linalg.norm(whitened) + 1e-12), np.float32)
