"""What the small network hears at each step, averaged over the windows that covered it."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from laughline.detect import HOP_SAMPLES, STEP_SAMPLES
from laughline.detect.history import History
from laughline.detect.spectrogram import MEL_BANDS, Spectrogram
from laughline.models.runtime import Session

NETWORK_FILE = "network.onnx"
WINDOW_STEPS = 24
FRAMES_PER_STEP = STEP_SAMPLES // HOP_SAMPLES
WINDOW_SHAPE = [1, WINDOW_STEPS * FRAMES_PER_STEP, MEL_BANDS]
# The network gives a logit for each of these, and then its embedding. `laugh` includes a crowd's.
HEADS = ("laugh", "crowd", "speech", "cough", "cry", "loudspeaker")
EMBEDDING_SIZE = 160

# Raised whenever the network's outputs or the forest's inputs change their meaning.
# Sites keep older detectors: the second has no encoder, and the first no loudspeaker head or context either.
FrontEnd = Literal[1, 2, 3]
FRONT_END: FrontEnd = 3
HEADS_OF: dict[FrontEnd, tuple[str, ...]] = {1: HEADS[:-1], 2: HEADS, 3: HEADS}

# A step near a window's edge has context on one side only, and counts for less.
_WEIGHTS = np.hanning(WINDOW_STEPS + 2)[1:-1, None].astype(np.float32)


class NetworkTrack:
    def __init__(self, session: Session, heads: int, spectrogram: Spectrogram, capacity_steps: int) -> None:
        self._session = session
        self._heads = heads
        self._spectrogram = spectrogram
        self._sums = History(capacity_steps, heads + EMBEDDING_SIZE + 1)  # the last column sums the weights

    def clear(self) -> None:
        self._sums.clear()

    def extend(self, start: int, stop: int) -> None:
        """Make room for new steps."""
        self._sums.erase(start, stop)

    def listen(self, stop: int) -> None:
        """Run the network on the window that ends at this step."""
        start = stop - WINDOW_STEPS
        window = self._spectrogram.mel(start * FRAMES_PER_STEP, stop * FRAMES_PER_STEP)
        sums = self._sums.read(start, stop)
        sums[:, :-1] += self._session.run(window[None])[0] * _WEIGHTS
        sums[:, -1:] += _WEIGHTS
        self._sums.write(start, sums)

    def outputs(self, start: int, stop: int) -> NDArray[np.float32]:
        """Return (steps, heads + embedding), with zeros where the network did not run."""
        sums = self._sums.read(start, stop)
        outputs: NDArray[np.float32] = sums[:, :-1] / (sums[:, -1:] + 1e-9)
        return outputs

    def probabilities(self, start: int, stop: int) -> NDArray[np.float32]:
        """Return (steps, heads) probabilities, which are 0 where the network did not run."""
        sums = self._sums.read(start, stop)
        return _probability(sums[:, : self._heads], sums[:, -1:])

    def laughter(self, start: int, stop: int) -> NDArray[np.float32]:
        """Return the first column of `probabilities`, at less cost."""
        sums = self._sums.read(start, stop)
        return _probability(sums[:, 0], sums[:, -1])


def _probability(logit_sums: NDArray[np.float32], weights: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.where(weights > 0, sigmoid(logit_sums / (weights + 1e-9)), 0)


def sigmoid(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the probabilities of logits, with no overflow."""
    return np.asarray((1 + np.tanh(logits / 2)) / 2, np.float32)
