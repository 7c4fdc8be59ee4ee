import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from laughline.detect.levels import levels_db
from laughline.detect.trim import trim
from laughline.features.echo import echo_cues, is_far
from laughline.features.prosody import PROSODY_NAMES, prosody
from laughline_export.augment import active_rms, apply_impulse_response
from laughline_export.data.responses import read_responses
from laughline_export.data.simulation import SimulatedPerson
from laughline_export.rehearsal import sample_laughs

LAUGHS = sample_laughs()


def share_far(recordings):
    return np.mean([is_far(echo_cues(each[trim(each)[0]])) for each in recordings])


def in_noise(samples, seed):
    hiss = np.random.default_rng(seed).standard_normal(len(samples), np.float32)
    return samples + hiss * active_rms(samples) / 10


@pytest.mark.parametrize("is_breathy", [False, True])
def test_a_close_laugh_is_not_far_though_breathy_or_in_noise(is_breathy):
    rng = np.random.default_rng(0)
    close = [SimulatedPerson(laugh, n, is_breathy).laugh(rng) for n, laugh in enumerate(LAUGHS * 3)]
    assert share_far(close) <= 0.1
    assert share_far(in_noise(each, n) for n, each in enumerate(close)) <= 0.1


def test_a_laugh_through_a_measured_room_is_far(shared):
    responses = read_responses(shared / "data/rooms/train")
    heard = [apply_impulse_response(np.pad(each, 8000), room) for each in LAUGHS for room in responses[::2]]
    assert share_far(in_noise(each, n) for n, each in enumerate(heard)) >= 0.9


def test_the_gain_changes_neither_the_cues_nor_the_prosody():
    loud, soft = LAUGHS[0], LAUGHS[0] / 8
    np.testing.assert_allclose(echo_cues(loud), echo_cues(soft), atol=1e-3)
    np.testing.assert_allclose(prosody(loud, levels_db(loud)), prosody(soft, levels_db(soft)), atol=0.01)


@settings(max_examples=25, deadline=None)
@given(st.integers(6400, 20_000), st.floats(0, 1), st.integers(0, 4000))
def test_silence_with_any_one_burst_gives_finite_values(length, place, burst):
    samples = np.zeros(length, np.float32)
    samples[int(place * length) :][:burst] = 0.5
    assert np.isfinite([*echo_cues(samples), *prosody(samples, levels_db(samples))]).all()


def test_prosody_gives_the_spread_of_pitch_and_the_rate_of_notes():
    time_s = np.arange(32_000) / 16_000
    hz = 200 * 2 ** (np.linspace(-2, 2, len(time_s)) / 12)  # half of it lies within a semitone of the middle
    voice = np.sin(2 * np.pi * np.cumsum(hz) / 16_000) * (1 + 0.5 * np.sin(2 * np.pi * 5 * time_s)) / 2
    found = dict(zip(PROSODY_NAMES, prosody(voice, levels_db(voice.astype(np.float32))), strict=True))
    assert np.exp(found["log_pitch_spread_p50"]) - 0.1 == pytest.approx(1, abs=0.1)
    assert np.exp(found["log_note_rate"]) == pytest.approx(5, abs=0.1)
