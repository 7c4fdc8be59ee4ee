import numpy as np
import pytest
from scipy import stats

from laughline.detect.measures import measure_laugh
from laughline.features.pitch import pitch_track
from laughline_export.detector.voices import weakened

TIME = np.arange(32_000) / 16_000


def pitch_spread(samples):
    return stats.iqr(np.log(pitch_track(samples)), nan_policy="omit")


def test_a_weakened_laugh_keeps_its_bursts_but_is_slower_and_flatter():
    phase = 2 * np.pi * np.cumsum(np.geomspace(330, 200, len(TIME))) / 16_000
    voice = sum(np.sin(k * phase) / k for k in range(1, 12))
    laugh = (0.1 * voice * np.sin(np.pi * 5 * TIME) ** 4).astype(np.float32)
    weak = weakened(laugh, np.random.default_rng(2))

    measures = measure_laugh(weak, -100)
    assert measures.bursts == pytest.approx(10, abs=1)
    assert measures.burst_rate_hz < 4.5
    assert pitch_spread(weak) < 0.7 * pitch_spread(laugh)
