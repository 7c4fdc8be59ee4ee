"""An export of some days reads those days alone, and says what it would have said from the whole history."""

import io
import random
import time

import pytest
from msgspec.structs import replace

from laughline.data.period import Period
from laughline.device.listener.snapshot import read_snapshot
from laughline.host.settings import Settings
from laughline.terminal.exports import WRITERS
from laughline_clinic.intake import storing
from laughline_clinic.register.archive import Archive
from tests.support.homes import days_ago, live_home, save

STORY = {"check_every": 2, "time_zone": "Asia/Kolkata", "outages": ((9, 6, "not_running"),)}


@pytest.fixture(scope="module")
def whole():
    return live_home(14, **STORY)


def periods():
    rng = random.Random(0)
    pairs = [(7, 3), (30, 20), *(sorted(rng.sample(range(-1, 16), 2), reverse=True) for _ in range(4))]
    return [Period(days_ago(first), days_ago(last)) for first, last in pairs]


def assert_same_exports(part, whole, period):
    part = replace(part, heartbeat=whole.heartbeat)
    assert len(part.rows()) - len(part.within(period).rows()) <= 2  # the hour before the period
    for write in WRITERS.values():
        write([part], period, of_part := io.StringIO())
        write([whole], period, of_whole := io.StringIO())
        assert of_part.getvalue() == of_whole.getvalue()


def test_at_a_clinic(clinic, whole):
    storing.store(clinic, [whole], by_file=False, now=time.time())
    (everything,) = Archive(clinic).snapshots("home-1")
    for period in periods():
        (part,) = Archive(clinic, period=period).snapshots("home-1")
        assert_same_exports(part, everything, period)


def test_on_a_device(tmp_path, whole):
    settings = Settings(state_dir=str(save(tmp_path, snapshot=whole)), time_zone=STORY["time_zone"])
    everything = read_snapshot(settings)
    for period in periods():
        assert_same_exports(read_snapshot(settings, period), everything, period)
