import numpy as np
import pytest

from laughline.detect.levels import levels_db, quietest_db
from laughline.detect.measures import measure_laugh
from laughline_export.augment import reverberate
from tests.support.sounds import noise

TIME = np.arange(19_200) / 16_000
SIX_NOTES = np.sin(np.pi * 5 * TIME) ** 4


@pytest.mark.parametrize("pitch_hz", [90, 140, 310, 820])
def test_a_voiced_laugh_gives_its_known_measures(pitch_hz):
    voice = sum(np.sin(2 * np.pi * pitch_hz * k * TIME) / k for k in range(1, 4000 // pitch_hz))
    measures = measure_laugh((0.1 * voice * SIX_NOTES + noise(1.2, -70)).astype(np.float32), -70)
    assert (measures.duration_s, measures.bursts, measures.clipped_share) == (1.2, 6, 0)
    assert measures.burst_rate_hz == pytest.approx(5, rel=0.03)
    assert measures.pitch_hz == pytest.approx(pitch_hz, rel=0.01)
    assert measures.voiced_share > 0.9


def test_a_breathy_laugh_has_a_level_but_no_pitch():
    floor_db = quietest_db(levels_db(noise(5, -60)))
    measures = measure_laugh(noise(1.2, -30, seed=1) * (SIX_NOTES > 0.25), floor_db)
    assert (measures.bursts, measures.pitch_hz, measures.voiced_share) == (6, None, 0)
    assert measures.level_db == pytest.approx(30, abs=1.5)


@pytest.mark.parametrize("room", range(3))
def test_an_echo_that_fills_the_dips_leaves_the_bursts_and_the_voicing(room):
    pitch_hz = 220 * (1 + 0.2 * np.sin(2 * np.pi * 1.3 * TIME))
    phase = 2 * np.pi * np.cumsum(pitch_hz) / 16_000
    laugh = (0.1 * SIX_NOTES * sum(np.sin(k * phase) / k for k in range(1, 15))).astype(np.float32)
    far = reverberate(laugh, np.random.default_rng(room), rt60_s=0.7, direct_db=-6) + noise(1.2, -45)
    measures = measure_laugh(far, -45)
    assert measures.bursts == 6
    assert measures.burst_rate_hz == pytest.approx(5, rel=0.05)
    assert measures.voiced_share > 0.8


@pytest.mark.parametrize("samples", [np.zeros(320), np.zeros(9000), np.ones(9000), noise(0.021)])
def test_a_degenerate_sound_has_finite_measures(samples):
    measures = measure_laugh(samples.astype(np.float32), -100)
    assert np.isfinite([measures.bursts, measures.level_db, measures.voiced_share]).all()
