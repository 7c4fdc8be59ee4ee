from zoneinfo import ZoneInfo

import pytest

from laughline.data.period import DAY_S, local_day
from laughline.data.records import Coverage, DailyStats, Person
from laughline.data.visits import TaskResult
from laughline.device.store.consent_file import pseudonyms_of
from laughline.device.store.database import open_store
from laughline.device.store.people import record_consent
from laughline.device.store.retention import enforce_retention
from laughline.device.store.tables import put, select
from tests.support.homes import NOW, check, day, hour, save
from tests.support.rig import FOUR_LAUGHS, Rig

UTC = ZoneInfo("UTC")


def live(state, days, *, start=NOW, trusted=True):
    """Listen on each of these days after `start`, keeping 30 days. Return what is left."""
    for at in (start + n * DAY_S for n in days):
        save(state, hour(at, trusted=trusted), day(local_day(at, UTC), "bursts", [3]))
        with open_store(state) as connection:
            enforce_retention(connection, state, days=30, now=at, clock_trusted=trusted, zone=UTC)
            left = select(connection, Coverage), select(connection, DailyStats)
    assert len(left[0]) == len(left[1])
    return [round((row.hour - NOW) / DAY_S) for row in left[0]]


def test_old_days_go(tmp_path):
    assert live(tmp_path, range(40)) == list(range(9, 40))


def test_a_clock_that_leaps_ahead_and_comes_back_erases_nothing(tmp_path):
    live(tmp_path, range(20))
    assert live(tmp_path, [80, 81, 82, 20]) == [*range(21), 80, 81, 82]


def test_a_long_gap_counts_once_the_clock_has_run_for_a_week_after_it(tmp_path):
    live(tmp_path, range(20))
    assert live(tmp_path, range(80, 88)) == list(range(80, 88))


@pytest.mark.parametrize("earlier_days", [0, 40])
def test_what_is_heard_after_a_boot_at_1970_is_kept_for_the_whole_period(tmp_path, earlier_days):
    before = live(tmp_path, range(-earlier_days, 1))
    undated, *dated = live(tmp_path, [0], start=60, trusted=False)
    assert dated == before
    assert live(tmp_path, range(1, 30))[0] == undated
    assert live(tmp_path, range(30, 34))[0] == 3


def test_repeated_boots_at_1970_lose_no_laugh_and_store_no_hour_before_it(tmp_path):
    rig = Rig(tmp_path, "1970-01-01T00:00:05", synchronised=False)
    for _ in range(3):
        rig.play(FOUR_LAUGHS)
        rig.sleep(1500)
        rig.listener.stop()
        rig.wall = 5
        rig.boot()
    assert rig.laughs() == 12
    assert sum(row.seconds for row in rig.stored(Coverage)) > 4500


def test_a_name_goes_with_the_last_of_its_checks_and_its_owner_can_still_withdraw(tmp_path):
    gone, kept = (record_consent(tmp_path, name, "checks", now=NOW) for name in ("Ana Gone", "Luis Kept"))
    with open_store(tmp_path) as connection:
        for person, at in (gone, NOW), (kept, NOW + 20 * DAY_S):
            put(connection, check(person.name, at, pseudonym=person.pseudonym))
    live(tmp_path, range(35))
    with open_store(tmp_path) as connection:
        assert (select(connection, Person), len(select(connection, TaskResult))) == ([kept], 1)
    assert not any(b"Ana Gone" in path.read_bytes() for path in tmp_path.iterdir())
    assert pseudonyms_of(tmp_path, "ana gone") == [gone.pseudonym]
