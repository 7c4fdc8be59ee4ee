import numpy as np
import pytest

from laughline.audio.files import read_file
from laughline.features.syllables import measure_syllables
from tests.support.checks import real_reading, real_vowels
from tests.support.sounds import noise
from tests.support.speech import pa_ta_ka, repeated


@pytest.mark.parametrize(("rate_hz", "sd_ms"), [(2, 40), (4, 25), (6, 5), (8, 10)])
def test_a_known_rate_and_irregularity_are_recovered_at_any_level(shared, rate_hz, sd_ms):
    pa = read_file(shared / "data/italian/syllables_pa/03d574-1-1.opus")[18_600:]
    samples, intervals = repeated(pa, rate_hz, sd_ms)
    for gain in (1, 8):
        measures = measure_syllables(gain * samples).measures
        assert measures["syllable_rate_hz"] == pytest.approx(1 / intervals.mean(), rel=0.01)
        assert measures["syllable_sd_ms"] == pytest.approx(1000 * intervals.std(ddof=1), abs=2)


def test_a_breath_between_two_runs_changes_neither_measure():
    run = pa_ta_ka(seconds=3)
    once, twice = measure_syllables(run), measure_syllables(np.tile(run, 2))
    assert twice.measures == pytest.approx(once.measures, rel=0.05)


def test_other_sounds_are_refused_with_their_cause(shared):
    sounds = [np.empty(0), np.zeros(80_000), noise(5, -30), pa_ta_ka(seconds=1.5)]
    sounds += [real_vowels(shared)[-1], real_reading(shared, seconds=8)]
    results = [measure_syllables(each.astype(np.float32)) for each in sounds]
    assert [each.problem for each in results[:4]] == ["too_short", "silence", "no_rhythm", "too_short"]
    assert {value for each in results for value in each.measures.values()} == {None}
