"""The large pretrained encoder: 2.56 s of samples in, and out come logits, and features of the voice."""

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples
from laughline.detect import STEP_SAMPLES
from laughline.models.runtime import Session

ENCODER_FILE = "encoder.onnx"
ENCODER_STEPS = 32
ENCODER_SHAPE = [1, ENCODER_STEPS * STEP_SAMPLES]
# Averages over the window, from layers that stay as pretrained, so every encoder gives the same ones.
VOICE_OUTPUT, VOICE_FEATURES = "voice", 3072


def encode(encoder: Session, samples: Samples) -> NDArray[np.float32]:
    """Return (ENCODER_STEPS, HEADS) logits. They do not depend on the samples' gain."""
    logits: NDArray[np.float32] = encoder.run(samples[None])[0]
    return logits


def has_voice_features(encoder: Session) -> bool:
    """Whether it gives them. Sites keep older detectors."""
    return VOICE_OUTPUT in encoder.outputs


def voice_features(encoder: Session, samples: Samples) -> NDArray[np.float32]:
    features: NDArray[np.float32] = encoder.run(samples[None], VOICE_OUTPUT)[0]
    return features
