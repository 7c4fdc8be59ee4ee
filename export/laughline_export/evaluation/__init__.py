"""Honest figures. People, never recordings, are what is held out, resampled and shuffled."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.int_]  # 1 for a patient, 0 for a control
Subjects = NDArray[np.str_]
Rows = NDArray[np.intp]
