"""Sources of sound. Everything past this package is mono float32 at 16 kHz, with full scale at 1."""

import numpy as np
from numpy.typing import NDArray

from laughline.data.errors import InputError

SAMPLE_RATE = 16_000

Samples = NDArray[np.float32]

_MIN_RATE, _MAX_RATE = 4000, 768_000
_MAX_MAGNITUDE = 1e6  # floats on the scale of 16-bit integers pass; far more would overflow a power spectrum


def is_sound(samples: NDArray[np.number]) -> bool:
    """Whether every sample is a number of a size that audio could have."""
    return bool(np.abs(samples).max(initial=0) <= _MAX_MAGNITUDE)


def check_rate(rate: float) -> None:
    if not _MIN_RATE <= rate <= _MAX_RATE:
        raise InputError(f"a sample rate of {rate} Hz is outside {_MIN_RATE:,} to {_MAX_RATE:,} Hz")
