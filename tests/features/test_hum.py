import numpy as np
import pytest

from laughline.features.hum import without_hum
from laughline.features.speech.meter import SpeechMeter
from laughline.screening.screener import Screener
from laughline.screening.vowel import observe
from tests.support.speech import RATE, speech
from tests.support.vowels import vowel


def with_hum(samples, mains_hz):
    """Add a hum 15 dB under the sound, strongest at its second harmonic."""
    phase = 2 * np.pi * mains_hz * np.arange(len(samples)) / RATE
    hum = sum(np.sin(k * phase + k * k) / (1 + 3 * abs(k - 2)) for k in range(1, 12))
    return (samples + hum * samples.std() / hum.std() * 10 ** (-15 / 20)).astype(np.float32)


@pytest.mark.parametrize("mains_hz", [49.87, 50, 60.04])
def test_hum_under_speech_falls_by_20_db(mains_hz):
    clean = speech(9)
    humming = with_hum(clean, mains_hz)
    assert np.std(without_hum(humming, RATE) - clean) < np.std(humming - clean) / 10


@pytest.mark.parametrize("f0_hz", [100, 120, 150, 200])
@pytest.mark.parametrize("tremor", [0, 1])
def test_a_voice_at_a_harmonic_of_the_mains_is_left_alone(f0_hz, tremor):
    voice = vowel(3, f0_hz, tremor=tremor)
    assert np.array_equal(without_hum(voice, RATE), voice)


def test_a_vowel_over_hum_keeps_its_measures():
    clean = np.pad(vowel(3, 190), (RATE // 2, 0))
    alone, found = (observe(samples, Screener()).measures for samples in (clean, with_hum(clean, 50.03)))
    for name in ("f0_hz", "jitter_local_percent", "shimmer_local_percent", "hnr_db"):
        assert found[name] == pytest.approx(alone[name], rel=0.1)


def test_speech_over_hum_keeps_its_pitch_spread():
    meter = SpeechMeter()
    meter.push(with_hum(speech(f0_sd=1), 50.03))
    assert meter.result().measures["f0_sd_semitones"] == pytest.approx(1, rel=0.08)
