"""Resemblyzer's GE2E encoder (Wan et al., 2018), from the weights in its package and none of its code."""

from importlib.metadata import distribution

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from torch import nn

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import HOP_SAMPLES
from laughline.features.banks import triangles
from laughline.features.spectra import FFT_SIZE, FRAME_SAMPLES, windowed_power

PACKAGE = "Resemblyzer"
WINDOW_FRAMES, _BANDS, SIZE = 160, 40, 256
_RMS = 10 ** (-26 / 20)  # it reads energies and not their logarithms, so the level matters


class VoiceTeacher:
    def __init__(self) -> None:
        path = distribution(PACKAGE).locate_file("resemblyzer/pretrained.pt")
        state = torch.load(str(path), map_location="cpu", weights_only=True)["model_state"]
        self._net = nn.ModuleDict({"lstm": nn.LSTM(_BANDS, SIZE, 3), "linear": nn.Linear(SIZE, SIZE)})
        self._net.load_state_dict({name: state[name] for name in self._net.state_dict()})
        self._bank = _slaney_bank()

    def embed(self, windows: list[Samples]) -> NDArray[np.float32]:
        """Return (windows, SIZE) unit vectors. Each window has at least WINDOW_FRAMES frames."""
        mel = torch.from_numpy(np.stack([self._mel(samples) for samples in windows], axis=1))
        with torch.no_grad():
            _, (hidden, _) = self._net["lstm"](mel)
            embeddings = nn.functional.normalize(self._net["linear"](hidden[-1]).relu())
        return np.asarray(embeddings)

    def _mel(self, samples: Samples) -> NDArray[np.float32]:
        samples = samples * np.float32(_RMS / (samples.std() + 1e-9))
        frames = sliding_window_view(samples, FRAME_SAMPLES)[::HOP_SAMPLES][:WINDOW_FRAMES]
        return np.asarray(windowed_power(frames, np.hanning(FRAME_SAMPLES), FFT_SIZE) @ self._bank)


def _slaney_bank() -> NDArray[np.float32]:
    """Return librosa's filters, scaled for our longer FFT: of equal area, and linear up to 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, _BANDS + 2)
    hz = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bank = triangles(hz[:-2], hz[1:-1], hz[2:]) * 2 / (hz[2:] - hz[:-2]) * FRAME_SAMPLES / FFT_SIZE
    return np.asarray(bank, np.float32)
