import numpy as np
import pytest

from laughline.detect.context import CONTEXT_NAMES, BroadcastMeter, context
from laughline.detect.network import HEADS


def heads(steps, **probabilities):
    return np.tile(np.float32([probabilities.get(head, 0) for head in HEADS]), (steps, 1))


def around_a_laugh(probabilities, gain_db=0):
    levels = np.r_[np.full(500, -40), np.full(80, -30), np.full(40, -40)].astype(np.float32) + gain_db
    return dict(zip(CONTEXT_NAMES, context(probabilities, levels, 125, 145), strict=True))


@pytest.mark.parametrize("gain_db", [-50, 0, 25])
def test_a_laugh_is_set_against_the_talk_around_it_at_any_gain(gain_db):
    found = around_a_laugh(heads(155, speech=1, loudspeaker=1), gain_db)
    assert list(found.values()) == pytest.approx([1, 1, 1, 10, 1], rel=0.05)


def test_a_laugh_with_no_talk_around_it_has_no_context():
    assert not any(around_a_laugh(heads(155, loudspeaker=1)).values())


def test_a_programme_is_counted_and_a_moment_of_loudspeaker_is_not():
    meter = BroadcastMeter()
    for block in [heads(12, loudspeaker=1)] * 5 + [None] * 60:
        meter.add(12, block)
    assert meter.seconds == 0
    for block in [heads(12, loudspeaker=1)] * 125 + [None] * 60:
        meter.add(12, block)
    assert meter.seconds == pytest.approx(120, rel=0.15)
    counted = meter.seconds
    meter.reset()
    assert meter.seconds == counted


@pytest.mark.parametrize(("pause_blocks", "seconds"), [(3, 300), (7, 0)])
def test_talk_that_never_stops_is_a_programme_whatever_it_sounds_like(pause_blocks, seconds):
    meter = BroadcastMeter()
    for block in ([heads(12, speech=1)] * 60 + [None] * pause_blocks) * 10:
        meter.add(12, block)
    assert meter.seconds == pytest.approx(seconds, rel=0.1)
