"""What the vowel model reads: a take brought to the telephone's band and to one level."""

from typing import Literal

import numpy as np
from msgspec import Struct

from laughline.audio import Samples
from laughline.voice.catalogue import PAPER_NAMES
from laughline.voice.measures import measure
from laughline.voice.phonation import analyse
from laughline.voice.signals import Signal, band_pass

INPUT_NAMES = list(PAPER_NAMES)


class VowelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    front_end: Literal[1]  # raised whenever an input changes its meaning


def model_inputs(samples: Samples) -> Signal | None:
    measures = measure(analyse(band_pass(samples.astype(np.float64), 250, 3500).astype(np.float32)).phonation)
    inputs = np.array([measures[name] for name in INPUT_NAMES], np.float64)
    return inputs if np.isfinite(inputs).all() else None
