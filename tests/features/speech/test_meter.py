import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from laughline.audio.files import read_file
from laughline.data.speech import SPEECH_MEASURES
from laughline.features.signals import band_pass
from laughline.features.speech.meter import SpeechMeter
from laughline_export.augment import reverberate
from tests.support.checks import real_reading
from tests.support.sounds import noise
from tests.support.speech import RATE, speech, tune
from tests.support.vowels import vowel


def heard(*chunks):
    meter = SpeechMeter()
    for chunk in chunks:
        meter.push(chunk)
    return meter.result()


@pytest.mark.parametrize(("f0_hz", "f0_sd"), [(100, 0.5), (130, 2), (220, 3.5)])
def test_known_pitch_and_its_variation_are_recovered(f0_hz, f0_sd):
    found = heard(speech(f0_hz=f0_hz, f0_sd=f0_sd))
    assert found.problem is None
    assert found.measures["f0_hz"] == pytest.approx(f0_hz, rel=0.04)
    assert found.measures["f0_sd_semitones"] == pytest.approx(f0_sd, rel=0.08)


@pytest.mark.parametrize(("pause_s", "syllable_hz"), [(0.4, 3), (0.8, 5), (1.5, 6.5)])
def test_known_pauses_and_rates_are_recovered_across_passages(pause_s, syllable_hz):
    seconds = 20 * (2 + pause_s) - pause_s
    found = heard(speech(seconds, pause_s=pause_s, syllable_hz=syllable_hz)).measures
    # The faint ends of the syllables on either side count as part of a pause.
    assert pause_s <= found["pause_mean_s"] <= pause_s + 0.3 / syllable_hz
    assert found["pause_percent"] == pytest.approx(100 * 19 * pause_s / seconds, abs=4)
    assert found["speech_s"] == pytest.approx(seconds, abs=0.2)
    assert found["speech_rate_hz"] == pytest.approx(40 * syllable_hz / seconds, rel=0.02)
    assert found["articulation_rate_hz"] == pytest.approx(syllable_hz, rel=0.06)


@pytest.mark.parametrize("percent", [-30, 0, 30])
def test_a_known_change_of_rate_is_recovered(percent):
    found = heard(speech(51.4, speeding=percent / 100)).measures
    assert found["rate_change_percent"] == pytest.approx(percent, abs=4)


def test_known_variation_of_loudness_is_recovered():
    even, varied = (heard(speech(loudness_sd=sd)).measures["loudness_sd_db"] for sd in (0, 2.5))
    assert even < 0.8
    assert varied == pytest.approx(2.5, abs=0.4)


@settings(max_examples=5)
@given(st.lists(st.integers(0, 50 * RATE), max_size=8), st.floats(0.01, 2), st.floats(-0.1, 0.1))
def test_chunks_gain_and_an_offset_change_nothing(cuts, gain, offset):
    samples = speech(50)
    chunks = np.split(samples * np.float32(gain) + np.float32(offset), sorted(cuts))
    assert heard(*chunks).measures == pytest.approx(heard(samples).measures, rel=0.01, abs=0.3)


def test_minutes_of_quiet_around_speech_are_neither_speech_nor_pauses():
    alone, around = heard(speech()), heard(noise(70, -80), speech(), noise(100, -80))
    assert around.problem is None
    assert around.measures == pytest.approx(alone.measures, rel=0.02, abs=0.3)


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: np.zeros(0, np.float32), "silence"),
        (lambda: np.zeros(15 * RATE, np.float32), "silence"),
        (lambda: noise(15, -60), "silence"),
        (lambda: noise(15, -20), "noise"),
        (lambda: speech(15) + noise(15, -22), "noise"),
        (lambda: speech(15) + band_pass(noise(15, -14), 40, 200, edge_hz=20), "noise"),
        (lambda: np.tile(vowel(3), 5), "vowel"),
        (lambda: np.concatenate([vowel(6, 180), vowel(6, 90)]), "vowel"),
        (lambda: vowel(12, swell=80), "vowel"),
        (tune, "music"),
        (
            lambda: speech(14, pause_s=1) + 0.18 * tune()[: 14 * RATE],
            "background",
        ),
        (lambda: speech(pause_s=0.2), "no_pauses"),
        (lambda: speech(pause_s=1) + 0.5 * speech(f0_hz=150, pause_s=0.1, seed=1), "background"),
        (lambda: np.pad(speech(9), 5 * RATE), "too_short"),
        (lambda: np.concatenate([speech(10, 110, f0_sd=2), speech(10, 200, f0_sd=2)]), "several_voices"),
    ],
)
def test_what_is_not_one_persons_speech_gets_its_cause(make, problem):
    found = heard(make())
    assert found.problem == problem
    assert list(found.measures) == [measure.name for measure in SPEECH_MEASURES]


def test_a_radio_behind_the_speaker_moves_neither_pitch_spread_nor_pauses():
    voice = speech(f0_sd=1, pause_s=1)
    radio = band_pass(speech(f0_hz=200, f0_sd=3, pause_s=0.1, syllable_hz=4, seed=1), 300, 4000)
    alone, found = heard(voice), heard(voice + 0.25 * radio)
    assert found.problem is None
    for name in ("f0_sd_semitones", "pause_mean_s"):
        assert found.measures[name] == pytest.approx(alone.measures[name], rel=0.1)


@pytest.mark.parametrize("at_s", [0, 13, 26])
def test_the_turn_of_someone_with_another_pitch_is_left_out(at_s):
    found = heard(np.insert(speech(26, f0_sd=1), at_s * RATE, speech(7.8, 175, seed=1)))
    assert found.problem is None
    assert found.measures["f0_sd_semitones"] == pytest.approx(1, rel=0.15)


def test_a_reading_at_twice_its_rate_is_refused_as_sped_up(shared):
    assert heard(soxr.resample(real_reading(shared, seconds=40), 2 * RATE, RATE)).problem == "sped_up"


def test_one_syllable_over_and_over_is_no_reading(shared):
    samples = read_file(shared / "data/italian/syllables_pa/03d574-1-1.opus")
    assert heard(np.resize(samples, 30 * RATE)).problem == "syllables"


def test_zeros_before_a_recording_do_not_hide_its_noise():
    assert heard(np.zeros(3 * RATE, np.float32), speech(15) + noise(15, -22)).problem == "noise"


def test_a_monotone_is_speech():
    assert heard(speech(f0_sd=0.1)).problem is None


@settings(max_examples=30)
@given(st.floats(0.01, 3), st.floats(0, 1))
def test_any_scrap_gives_numbers_or_none_and_no_warning(seconds, quiet_s):
    with np.errstate(divide="raise", invalid="raise"):
        found = heard(speech(seconds), np.zeros(round(quiet_s * RATE), np.float32))
    assert found.problem is not None
    assert all(value is None or np.isfinite(value) for value in found.measures.values())


def test_in_an_echoing_room_what_echo_moves_is_withheld_and_pitch_holds():
    found = heard(reverberate(speech(), np.random.default_rng(0), rt60_s=0.7, direct_db=0)).measures
    withheld = {name for name, value in found.items() if value is None}
    assert withheld == {"loudness_sd_db", "articulation_rate_hz", "rate_change_percent"}
    assert found["f0_sd_semitones"] == pytest.approx(2.5, rel=0.15)


def test_memory_does_not_grow_with_the_stream():
    def peak(count):
        tracemalloc.start()
        heard(*[samples] * count)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    samples = speech(26)
    assert peak(12) < 1.02 * peak(4)


def test_the_listener_can_measure_speech_without_scipy_or_a_decoder():
    code = "import sys, laughline.screening.speech; sys.exit(bool({'scipy', 'av'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
