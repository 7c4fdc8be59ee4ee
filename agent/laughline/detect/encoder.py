"""The large pretrained encoder: 2.56 s of samples in, and a logit for each step and head out."""

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples
from laughline.detect import STEP_SAMPLES
from laughline.models.runtime import Session

ENCODER_FILE = "encoder.onnx"
ENCODER_STEPS = 32
ENCODER_SHAPE = [1, ENCODER_STEPS * STEP_SAMPLES]


def encode(encoder: Session, samples: Samples) -> NDArray[np.float32]:
    """Return (ENCODER_STEPS, HEADS) logits. They do not depend on the samples' gain."""
    logits: NDArray[np.float32] = encoder.run(samples[None])[0]
    return logits
