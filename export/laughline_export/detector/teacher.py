"""The pretrained speech encoder that the network learns to imitate. It is used in training only."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from transformers import WhisperFeatureExtractor, WhisperModel

from laughline.audio import SAMPLE_RATE
from laughline.detect import SLOTS_PER_STEP
from laughline_export.detector.student import fast_arithmetic

WHISPER, WIDTH = "openai/whisper-base", 512
# By a linear probe, no later layer tells laughs from sobs and shouts better.
_LAYERS = 3


class WhisperTeacher:
    def __init__(self) -> None:
        self._extractor = WhisperFeatureExtractor()
        self._encoder = WhisperModel.from_pretrained(WHISPER).encoder.eval()

    def embed(self, sounds: list[NDArray[np.float32]]) -> NDArray[np.float16]:
        """Return (sounds, steps, width) for sounds of one length.

        The encoder runs on that length, not on 30 s.
        """
        encoder = self._encoder
        mel = self._extractor(
            sounds, sampling_rate=SAMPLE_RATE, max_length=len(sounds[0]), return_tensors="pt"
        )
        with torch.inference_mode(), fast_arithmetic():
            hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(mel.input_features))))
            hidden = hidden.transpose(1, 2) + encoder.embed_positions.weight[: hidden.shape[2]]
            for layer in encoder.layers[:_LAYERS]:
                hidden = layer(hidden, None)
            by_slot = functional.layer_norm(hidden.float(), hidden.shape[-1:])
            steps: NDArray[np.float16] = by_slot.unflatten(1, (-1, SLOTS_PER_STEP)).mean(2).half().numpy()
        return steps
