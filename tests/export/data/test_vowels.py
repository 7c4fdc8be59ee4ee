import numpy as np
import pytest
from scipy.signal import welch

from laughline.audio.files import read_file
from laughline_export.data.vowels import CONDITIONS, VowelReader, share_to_probe
from tests.support.sounds import write_audio
from tests.support.vowels import vowel


def test_line_noise_is_the_share_of_welchs_spectrum_outside_the_voice(tmp_path):
    take = vowel(1.5, 140, hnr_db=25, seed=0)
    hum = 0.002 * np.sin(2 * np.pi * 50 * np.arange(len(take)) / 16_000)
    write_audio(path := tmp_path / "take.wav", (take + hum + 0.01).astype(np.float32))
    hz, power = welch(read_file(path), 16_000, nperseg=2048, average="median")
    shares = [power[(hz > low) & (hz < high)].sum() / power.sum() for low, high in [(10, 65), (3700, 4000)]]
    assert VowelReader()(path)[0].nuisances["line_noise"] == pytest.approx(np.log(shares), abs=1e-3)


def test_every_take_of_a_small_cohort_is_probed_and_50_to_100_of_a_large_one():
    assert {share_to_probe(takes) for takes in range(100)} == {1}
    assert all(50 <= takes * share_to_probe(takes) < 100 for takes in range(100, 5000))


def test_probing_a_take_changes_nothing_that_is_learnt_from_it(tmp_path):
    path = write_audio(tmp_path / "take.wav", vowel(2, 140, hnr_db=25, seed=0))
    (plain,), (probed,) = (VowelReader(copies=2, probed_share=share)(path) for share in (0, 1))
    assert (list(plain.probes), list(probed.probes)) == ([], list(CONDITIONS))
    np.testing.assert_array_equal([plain.inputs, *plain.copies], [probed.inputs, *probed.copies])
