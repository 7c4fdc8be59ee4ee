import gc
import tracemalloc

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from laughline import InputError, LaughDetector
from laughline.audio.files import read_file
from laughline.data.problems import MIN_LEVEL_DB
from laughline.detect.history import History
from laughline.detect.trim import trim
from laughline.features.cepstra import cepstral_features
from laughline.features.settings import CepstralSettings, Framing
from laughline.sample import LAUGHS
from laughline_export.detector.voices import revoiced
from tests.support.rig import FOUR_LAUGHS, SAMPLE
from tests.support.sounds import noise


def detect(*chunks, **options):
    detector = LaughDetector(**options)
    return [episode for chunk in chunks for episode in detector.push(chunk)] + detector.flush()


def part(start, end):
    return SAMPLE[round(start * 16_000) : round(end * 16_000)]


FOUND = detect(SAMPLE)
LAUGH = part(FOUND[2].start, FOUND[2].end)


def test_the_samples_laughs_are_found_and_its_other_sounds_are_not():
    assert len(FOUND) == len(LAUGHS)
    for episode, laugh in zip(FOUND, LAUGHS, strict=True):
        assert laugh.start - 0.15 <= episode.start < episode.end <= laugh.end + 0.15
        assert episode.end - episode.start > 0.6 * (laugh.end - laugh.start)


@settings(max_examples=10)
@given(st.lists(st.integers(0, len(SAMPLE)), max_size=60))
def test_any_chunking_gives_the_same_episodes(cuts):
    assert detect(*np.split(SAMPLE, sorted(cuts))) == FOUND


def test_stereo_integers_at_another_rate_give_the_same_laughs():
    pcm = (soxr.resample(SAMPLE, 16_000, 44_100) * 32_768).astype(np.int16)
    found = detect(np.column_stack([pcm, pcm]), sample_rate=44_100)
    assert [episode.start for episode in found] == pytest.approx(
        [episode.start for episode in FOUND], abs=0.05
    )


def test_quiet_and_unvoiced_laughs_get_through():
    assert len(detect(SAMPLE / 32)) == 4
    whispered = detect(revoiced(SAMPLE, np.random.default_rng(0), breath=1, formant_scale=1))
    assert len(whispered) >= 3
    assert all(episode.measures.voiced_share < 0.3 for episode in whispered)


@pytest.mark.parametrize(("pause_s", "episodes"), [(0.2, 1), (0.6, 1), (0.9, 2)])
def test_bouts_under_0_8_s_apart_are_one_episode(pause_s, episodes):
    for lead_s in (4.0, 4.3, 4.6):
        assert len(detect(noise(lead_s, -66), LAUGH, noise(pause_s, -66), LAUGH, noise(1, -66))) == episodes


def test_a_laugh_in_talk_is_cut_from_the_sentence(shared):
    speech = read_file(shared / "data/laughs/test/librispeech/4088.opus")
    (episode,) = detect(speech[:80_000], LAUGH, speech[80_000:])
    assert (episode.start, episode.end) == pytest.approx((5, 5 + len(LAUGH) / 16_000), abs=0.3)


def test_a_laugh_is_decided_within_a_second_of_its_end():
    detector, delays = LaughDetector(), []
    for stop in range(160, len(SAMPLE), 160):
        delays += [stop / 16_000 - episode.end for episode in detector.push(SAMPLE[stop - 160 : stop])]
    assert len(delays) == 4
    assert max(delays) <= 1


def test_a_fan_becomes_the_floor_and_a_laugh_is_heard_over_it():
    detector, fan = LaughDetector(), noise(40, -45)
    detector.push(noise(10, -75))
    quiet_db = detector.floor_db
    assert detector.push(fan) == []
    assert detector.floor_db - quiet_db == pytest.approx(30, abs=1.5)
    assert len(detector.push(FOUR_LAUGHS + fan[: len(FOUR_LAUGHS)])) == 4


def test_endless_laughter_is_cut_at_the_length_limit_in_constant_memory():
    detector, episodes, sizes = LaughDetector(cepstral=[CepstralSettings()]), [], []
    tracemalloc.start()
    for repeats in (31, 69):
        episodes += [(found.start, found.end) for _ in range(repeats) for found in detector.push(LAUGH)]
        gc.collect()  # also empties Python's free lists, which fill to 100 kB and would count as growth
        sizes.append(tracemalloc.get_traced_memory()[0])
    assert tracemalloc.get_traced_memory()[1] < 4_000_000
    tracemalloc.stop()
    assert len(episodes) >= 5
    assert 14 < np.diff(episodes).max() <= 15.1
    assert (np.diff(np.ravel(episodes)) >= 0).all()
    assert sizes[1] - sizes[0] < 50_000


@pytest.mark.parametrize("cepstral", [CepstralSettings("hfcc"), CepstralSettings(framing=Framing(240, 0.95))])
def test_an_episodes_features_are_those_of_its_samples(cepstral):
    for episode in detect(SAMPLE, cepstral=[cepstral]):
        expected = cepstral_features([part(episode.start, episode.end)], cepstral)
        np.testing.assert_allclose(episode.features[cepstral], expected, atol=0.01)


@pytest.mark.parametrize(("laugh", "start", "end"), [(0, 3.6, 6.2), (2, 18.6, 21.2)])
def test_a_cut_laugh_is_trimmed_as_the_device_trims_it(laugh, start, end):
    kept, _ = trim(part(start, end))
    assert (kept.start / 16_000 + start, kept.stop / 16_000 + start) == pytest.approx(
        (FOUND[laugh].start, FOUND[laugh].end), abs=0.1
    )


@pytest.mark.parametrize("samples", [np.zeros(50_000), np.ones(50_000), np.zeros(0), noise(0.001)])
def test_degenerate_sound_holds_no_laugh(samples):
    assert detect(samples) == []


@pytest.mark.parametrize("samples", [np.full(9, np.nan), np.zeros((2, 999)), np.zeros(9, np.uint8)])
def test_samples_that_cannot_be_sound_are_refused(samples):
    with pytest.raises(InputError, match="samples must be"):
        detect(samples)


def test_a_dropout_does_not_become_the_floor():
    steady, glitched = LaughDetector(), LaughDetector()
    room = noise(10, -60)
    steady.push(room)
    room[50_000:52_000] = 0
    glitched.push(room)
    assert glitched.floor_db == pytest.approx(steady.floor_db, abs=1)


def test_only_quiet_is_left_in_the_buffers_22_s_after_a_sound():
    def buffers(sound):
        detector = LaughDetector()
        detector.push(np.concatenate([noise(30, -66), sound, noise(22, -66)]))
        segmenter = detector._segmenter
        owners = (segmenter, segmenter._spectrogram, segmenter._network)
        return [np.abs(h._rows).max() for o in owners for h in vars(o).values() if isinstance(h, History)]

    after_quiet = buffers(noise(len(LAUGH) / 16_000, -66))
    assert len(after_quiet) >= 6
    assert buffers(LAUGH) == after_quiet


@pytest.mark.parametrize("hold_slots", [1, 15])
def test_laughs_are_found_and_measured_behind_a_noise_gate(hold_slots):
    slots = SAMPLE[: len(SAMPLE) // 320 * 320].reshape(-1, 320)
    is_open = np.convolve(slots.std(axis=1) > 10 ** (-50 / 20), np.ones(hold_slots))[: len(slots)] > 0
    found = detect((slots * is_open[:, None]).ravel())
    assert len(found) == len(FOUND)
    for gated, plain in zip(found, FOUND, strict=True):
        assert MIN_LEVEL_DB < gated.measures.level_db < plain.measures.level_db + 6


def test_a_reset_leaves_nothing_of_the_stream_before():
    detector = LaughDetector()
    detector.push(part(0, 11))
    detector.reset()
    assert detector.push(SAMPLE) + detector.flush() == FOUND
