import numpy as np
import pytest

from laughline.data.voices import VoicePrint
from laughline.pipeline import Pipeline
from laughline.screening.everyday import RoomLevels
from laughline_export.augment import active_rms
from laughline_export.voiceprint.corpus import RADIO_SETS, read_programmes
from tests.support.sounds import noise
from tests.support.voices import elders, sound, voice_of


def is_quiet(*parts, pause_db=-55):
    """Each part is some steps' levels, in dB."""
    room = RoomLevels()
    for part in parts:
        for block in np.array_split(part, 20):
            room.add(np.repeat(block, 4))
    return room.is_quiet_behind(np.repeat([-30.0] * 80 + [pause_db] * 20, 4))


def radio(steps, loudest_db=-42):
    return np.resize([loudest_db, loudest_db - 4, loudest_db - 12], steps)


def test_a_lull_counts_for_a_minute():
    quiet = np.full(25, -55.0)
    assert is_quiet(quiet, radio(700))
    assert not is_quiet(quiet, radio(750))


def test_a_lull_does_not_excuse_a_stretch_whose_own_pauses_are_filled():
    assert not is_quiet(np.full(25, -55.0), radio(100), pause_db=-45)


def test_neither_a_ticking_clock_nor_a_faint_radio_breaks_a_lull():
    assert is_quiet(np.resize([-40] + [-55] * 5, 750))
    assert is_quiet(radio(750, loudest_db=-62), pause_db=-62)


@pytest.mark.parametrize(("radio_gain", "is_measured"), [(0, True), (0.14, False)])
def test_talk_over_a_radio_is_timed_but_not_measured(shared, radio_gain, is_measured):
    reading, phrases = map(sound, elders()[0])
    voice, [programme] = voice_of(phrases), read_programmes(shared / "data", RADIO_SETS)
    talk = np.pad(reading[: 25 * 16_000], (5 * 16_000, 0)) / active_rms(reading)
    behind = programme[-len(talk) :] / active_rms(programme[-len(talk) :])
    pipeline, stored = Pipeline(None), {"model": voice.model, "speech": voice.packed_speech}
    pipeline.recognise([VoicePrint(pseudonym="al", refreshed=0, everyday_speech=True, **stored)])
    heard = pipeline.push(0.05 * (talk + radio_gain * behind) + noise(30, -60)) + pipeline.flush()
    own = [each for each in heard if each.subject]
    assert own
    assert any(each.measures for each in own) == is_measured
