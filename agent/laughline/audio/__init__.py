"""Sources of sound. Everything past this package is mono float32 at 16 kHz, with full scale at 1."""

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000

Samples = NDArray[np.float32]

_MAX_MAGNITUDE = 1e6  # floats on the scale of 16-bit integers pass; far more would overflow a power spectrum


def is_sound(samples: NDArray[np.number]) -> bool:
    """Whether every sample is a number of a size that audio could have."""
    return bool(np.abs(samples).max(initial=0) <= _MAX_MAGNITUDE)
