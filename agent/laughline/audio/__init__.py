"""Sources of sound. Everything past this package is mono float32 at 16 kHz, with full scale at 1."""

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000

Samples = NDArray[np.float32]
