import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from laughline.device.checks.take import TakeRecorder

ROOM, VOICE = -65.0, -30.0


def record(*stretches, room_db=ROOM):
    """Push (seconds, level) stretches after a quiet countdown. Each sample holds its slot's level."""
    take, slots, sounds = TakeRecorder(room_db), 0, []
    for seconds, level in [(3, ROOM), *stretches]:
        for _ in range(round(seconds * 50)):
            if not take.is_finished:
                sound = take.push(np.full(320, level, np.float32), level)
                slots += 1
                sounds += [] if sound is None else [(sound, slots / 50 - 3)]
    assert take.is_finished
    return sounds


def voices(*stretches, **options):
    """Return the seconds of voice in each sound, and when the sound was handed over."""
    return [(np.sum(sound == VOICE) / 16_000, round(at, 2)) for sound, at in record(*stretches, **options)]


@pytest.mark.parametrize("delay_s", [0, 2, 9])
def test_a_take_lasts_five_seconds_from_whenever_the_voice_starts(delay_s):
    assert voices((delay_s, ROOM), (8, VOICE)) == [(5, delay_s + 5)]


def test_a_take_stops_soon_after_the_voice_does():
    assert voices((3.5, VOICE), (5, ROOM)) == [(3.5, 4.3)]


def test_a_short_vowel_is_handed_over_at_once():
    assert voices((2, VOICE), (9, ROOM))[0] == (2, 2.8)


def test_a_break_in_the_voice_does_not_end_the_take():
    assert voices((2, VOICE), (0.5, ROOM), (5, VOICE)) == [(4.5, 5)]


@pytest.mark.parametrize("sound_s", [0.1, 0.6, 1.4])
@pytest.mark.parametrize("pause_s", [0.3, 1, 5])
def test_a_knock_or_a_breath_does_not_use_up_the_take(sound_s, pause_s):
    assert voices((sound_s, -20), (pause_s, ROOM), (8, VOICE))[-1] == (5, round(sound_s + pause_s + 5, 2))


def test_a_voice_is_heard_in_a_room_that_was_quietened_after_it_was_measured():
    assert voices((8, VOICE), room_db=VOICE) == [(5, 5)]


@given(st.lists(st.tuples(st.floats(0.02, 3), st.sampled_from([ROOM, VOICE])), max_size=20))
def test_any_sound_ends_in_a_take_of_bounded_length(stretches):
    sounds = record(*stretches, (16, ROOM))
    assert 1 <= len(sounds) <= 5
    assert max(len(sound) for sound, _ in sounds) <= 8 * 16_000
