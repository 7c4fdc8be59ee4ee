import csv
import subprocess
import sys
from typing import get_args

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from laughline.audio.files import read_file
from laughline.data.errors import InputError
from laughline.data.problems import ADVICE, WITHHELD_ADVICE, Problem, RoomFault
from laughline.features.signals import band_pass
from laughline.screening.screener import Screener
from laughline.screening.vowel import MAX_TAKE_S, observe
from laughline_export.augment import active_rms, reverberate
from tests.support.checks import real_reading
from tests.support.sounds import noise
from tests.support.speech import speech
from tests.support.vowels import RATE, vowel


def measure_take(samples):
    return observe(samples, Screener())


def with_pauses(samples):
    return np.pad(samples, RATE // 2)


def clipped_at(rate):
    return soxr.resample(np.clip(soxr.resample(vowel() * 16, RATE, rate), -1, 1), rate, RATE)


def heard(shared, label):
    folder = shared / "data/laughs"
    with (folder / "manifest.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if (row["split"], row["label"]) == ("test", label)]
    return [
        measure_take(read_file(folder / row["path"])[: 5 * RATE]).problem for row in rows[:: len(rows) // 20]
    ]


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: np.zeros(0, np.float32), "silence"),
        (lambda: np.zeros(2 * RATE, np.float32), "silence"),
        (lambda: np.full(2 * RATE, 0.5, np.float32), "silence"),
        (lambda: noise(2, -60), "silence"),
        (lambda: noise(2, -20), "noise"),
        (lambda: with_pauses(vowel(2.1))[: 3 * RATE] + noise(3, -24), "noise"),
        (lambda: with_pauses(vowel(0.6)), "too_short"),
        (lambda: vowel(0.05), "too_short"),
        (lambda: vowel(4, 210)[: 3 * RATE] + 0.15 * speech(3), "background"),
        (lambda: np.delete(vowel(3), np.arange(1000, 46_000, 3100)[:, None] + np.arange(40)), "gap"),
        (lambda: soxr.resample(vowel(4), 2 * RATE, RATE), "sped_up"),
        (lambda: clipped_at(RATE), "clipping"),
        (lambda: clipped_at(48_000), "clipping"),
        (lambda: clipped_at(RATE) / 5, "clipping"),
    ],
)
def test_an_unusable_take_gets_its_reason(make, problem):
    assert measure_take(make()).problem == problem


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_pauses(vowel() / 100),
        lambda: vowel(hnr_db=6),
        lambda: vowel(jitter=2, shimmer=12, hnr_db=12),
        lambda: vowel(tremor=8, swell=40),
        lambda: vowel(f0_hz=200, jitter=0, shimmer=0, tremor=0, hnr_db=80),
        lambda: vowel(f0_hz=62),
        lambda: vowel(f0_hz=380),
    ],
    ids=["soft", "breathy", "rough", "shaky", "perfectly periodic", "very low", "very high"],
)
def test_a_disordered_voice_is_not_rejected(make):
    take = measure_take(make())
    assert (take.problem, take.room_faults) == (None, ())


@pytest.mark.parametrize("name", ["77fccf", "b13e2e", "7d1624"])
def test_a_patients_shaking_or_breaking_vowel_is_not_taken_for_words(shared, name):
    take = measure_take(read_file(shared / f"data/italian/vowel_a/{name}-1-1.flac"))
    assert (take.problem, take.room_faults) == (None, ())


def test_a_vowel_that_runs_into_words_is_refused(shared):
    held = read_file(shared / "data/italian/vowel_a/0d942a-1-1.flac")[RATE : 5 * RATE]
    words = real_reading(shared)[RATE : 3 * RATE]  # from its first word
    assert measure_take(held).problem is None
    assert measure_take(np.append(held, words * active_rms(held) / active_rms(words))).problem == "speech"


def test_across_a_room_shimmer_is_withheld_for_echo_and_pitch_holds():
    take = measure_take(reverberate(vowel(3, tremor=1), np.random.default_rng(0), rt60_s=0.5, direct_db=-6))
    assert (take.problem, take.room_faults) == (None, ("echo",))
    assert take.measures["shimmer_local_percent"] is None
    assert take.measures["f0_hz"] == pytest.approx(120, rel=0.01)


def test_a_mild_echo_that_raises_a_real_vowels_shimmer_is_noticed(shared):
    held = read_file(shared / "data/italian/vowel_a/0d942a-1-1.flac")[RATE : 5 * RATE]
    takes = [reverberate(held, np.random.default_rng(seed), rt60_s=0.4, direct_db=0) for seed in range(5)]
    close = measure_take(held).measures["shimmer_local_percent"]
    given = [measure_take(take).measures["shimmer_local_percent"] for take in takes]
    assert [each for each in given if each and each > 1.3 * close] == []


@pytest.mark.parametrize(("voice_hz", "drone_hz"), [(132, 66), (210, 70), (208, 104)])
def test_a_motors_drone_does_not_lower_a_vowels_pitch(voice_hz, drone_hz):
    voice = vowel(3.1, voice_hz)[: 3 * RATE]
    drone = band_pass(noise(3, 0), drone_hz - 6, drone_hz + 6, edge_hz=6).astype(np.float32)
    drone *= active_rms(voice) / drone.std()
    faint, loud = (measure_take(with_pauses(voice + gain * drone)) for gain in (0.15, 0.4))
    assert faint.measures["f0_hz"] == pytest.approx(voice_hz, rel=0.02)
    assert loud.problem == "background" or loud.measures["f0_hz"] == pytest.approx(voice_hz, rel=0.02)


def test_thumps_under_a_vowel_withhold_its_shimmer_though_the_room_is_quiet_between_them():
    voice = vowel(3.1, 200)[: 3 * RATE]
    thumps = band_pass(noise(3, -14), 60, 400) * (np.arange(len(voice)) % RATE < RATE / 2)
    take = measure_take(with_pauses(voice + thumps.astype(np.float32) / 2) + noise(4, -75))
    assert (take.problem, take.room_faults) == (None, ("clatter",))
    assert take.measures["snr_db"] > 40
    assert take.measures["shimmer_local_percent"] is None
    assert take.measures["f0_hz"] == pytest.approx(200, rel=0.01)


def test_a_beep_that_is_heard_beside_a_vowel_withholds_its_shimmer(shared):
    held = read_file(shared / "data/italian/vowel_a/0d942a-1-1.flac")[RATE : 4 * RATE]
    voice = np.pad(held, (RATE, 0)) + noise(4, -75)
    seconds = np.arange(len(voice)) / RATE
    beeps = 0.4 * active_rms(voice) * np.sin(2 * np.pi * 1013 * seconds) * (np.abs(seconds % 1 - 0.3) < 0.1)
    alone, take = measure_take(voice), measure_take(voice + beeps.astype(np.float32))
    assert (alone.room_faults, take.problem, take.room_faults) == ((), None, ("clatter",))
    assert take.measures["shimmer_local_percent"] is None


def test_zeros_before_a_take_do_not_hide_its_noise():
    noisy = with_pauses(vowel(2.1))[: 3 * RATE] + noise(3, -40)
    alone, padded = measure_take(noisy).measures, measure_take(np.pad(noisy, (RATE // 4, 0))).measures
    assert padded["snr_db"] == pytest.approx(alone["snr_db"], abs=1)
    assert padded["hnr_db"] is None


def test_a_take_that_clips_only_at_its_start_is_measured_on_the_rest():
    voice = vowel(3, shimmer=4)
    loud_start = np.concatenate([np.clip(voice[:RATE] * 16, -1, 1), voice[RATE:] * 2])
    take = measure_take(loud_start)
    assert take.problem is None
    assert take.measures["shimmer_local_percent"] == pytest.approx(4, rel=0.15)


def test_a_faint_vowel_on_an_offset_gives_what_it_gives_with_none():
    faint = with_pauses(vowel() / 100)
    shifted = measure_take(faint - np.float32(0.05))
    assert shifted.problem is None
    assert shifted.measures["hnr_db"] == pytest.approx(measure_take(faint).measures["hnr_db"], abs=0.05)


def test_a_refused_take_keeps_the_measures_that_can_be_computed():
    measures = measure_take(vowel(0.5, 180)).measures
    assert measures["f0_hz"] == pytest.approx(180, rel=0.01)
    assert measures["tremor_rate_hz"] is None


@pytest.mark.parametrize(
    "make",
    [
        lambda: vowel(4, 210)[: 3 * RATE] + 0.15 * speech(3),
        lambda: np.delete(vowel(3), np.arange(1000, 46_000, 3100)[:, None] + np.arange(40)),
        lambda: soxr.resample(vowel(4), 2 * RATE, RATE),
    ],
    ids=["talk", "lost samples", "a doubled rate"],
)
def test_a_take_whose_measures_would_be_wrong_gives_none(make):
    measures = measure_take(make()).measures
    assert {name for name, value in measures.items() if value is not None} <= {"snr_db"}


@pytest.mark.usefixtures("no_plain_measures")
def test_real_speech_is_refused_as_speech(shared):
    problems = heard(shared, "speech")
    assert None not in problems
    assert problems.count("speech") >= 0.75 * len(problems)


@pytest.mark.usefixtures("no_plain_measures")
def test_real_laughs_are_refused_and_most_are_named(shared):
    problems = heard(shared, "laugh")
    assert None not in problems
    assert problems.count("laughter") >= 0.5 * len(problems)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.floats(0.02, 0.5), st.floats(60, 700), st.floats(0, 8)), min_size=1, max_size=4))
def test_any_run_of_sounds_gives_numbers_or_none_and_no_warning(parts):
    samples = np.concatenate(
        [vowel(seconds + 0.05, f0_hz) * np.float32(gain) for seconds, f0_hz, gain in parts]
    )
    with np.errstate(divide="raise", invalid="raise"):
        take = measure_take(samples)
    assert all(value is None or np.isfinite(value) for value in take.measures.values())


def test_a_take_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit of 120 s"):
        measure_take(np.zeros(MAX_TAKE_S * RATE + 1, np.float32))


def test_every_problem_has_advice():
    assert set(ADVICE) == {*get_args(Problem), "unfamiliar", "too_quiet", "unvalidated"}
    assert set(WITHHELD_ADVICE) == set(get_args(RoomFault))


def test_the_listener_can_name_measures_and_problems_without_loading_scipy():
    code = "import sys, laughline.data.measures, laughline.data.problems; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
