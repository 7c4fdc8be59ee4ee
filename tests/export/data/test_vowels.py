import numpy as np
import pytest
from scipy.signal import welch

from laughline.audio.files import read_file
from laughline_export.data.vowels import VowelReader
from tests.support.sounds import write_audio
from tests.support.vowels import vowel


def test_line_noise_is_the_share_of_welchs_spectrum_outside_the_voice(tmp_path):
    take = vowel(1.5, 140, hnr_db=25, seed=0)
    hum = 0.002 * np.sin(2 * np.pi * 50 * np.arange(len(take)) / 16_000)
    write_audio(path := tmp_path / "take.wav", (take + hum + 0.01).astype(np.float32))
    hz, power = welch(read_file(path), 16_000, nperseg=2048, average="median")
    shares = [power[(hz > low) & (hz < high)].sum() / power.sum() for low, high in [(10, 65), (3700, 4000)]]
    assert VowelReader()(path)[0].nuisances["line_noise"] == pytest.approx(np.log(shares), abs=1e-3)
