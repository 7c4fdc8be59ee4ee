import mmap
import os
import random
import signal

import pytest

from laughline.device.store.database import check_integrity, open_store, set_aside_copies
from laughline.pipeline import Pipeline
from tests.support.commands import laughline
from tests.support.rig import FOUR_LAUGHS, Rig


def listen_until_killed(state, start_s, pipeline, progress, moment_s, delay_s):
    """An unhandled alarm ends a process as `kill -9` does, even in the middle of a call to SQLite."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    if not moment_s:
        signal.setitimer(signal.ITIMER_REAL, delay_s)
    rig = Rig(state, pipeline=pipeline)
    rig.sleep(start_s)
    rig.boot()
    while True:
        rig.run(1)
        progress[0] = rig.steady - start_s
        if moment_s - 1 < progress[0] <= moment_s:
            signal.setitimer(signal.ITIMER_REAL, delay_s)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_200_seeded_moments_loses_at_most_a_minute(tmp_path):
    rng, pipeline, stored_s = random.Random(0), Pipeline(None), 0
    progress = memoryview(mmap.mmap(-1, 8)).cast("d")
    for run in range(200):
        progress[0] = 0
        # Most kills land near a write, which comes every 55 s; the first land as the database is made.
        moment_s = 0 if run < 20 else rng.choice([0, 54, 55, 110, 111, rng.randint(1, 150)])
        delay_s = rng.uniform(1e-5, 0.002 if moment_s else 0.01)
        if (child := os.fork()) == 0:
            try:
                listen_until_killed(tmp_path, run * 86_400, pipeline, progress, moment_s, delay_s)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == signal.SIGALRM

        with open_store(tmp_path, create=False) as connection:
            check_integrity(connection, tmp_path)
            before_s, (stored_s,) = (
                stored_s,
                connection.execute("SELECT total(seconds) FROM hours").fetchone(),
            )
        assert -1.01 <= progress[0] - (stored_s - before_s) <= 60
    assert stored_s > 3000
    assert not set_aside_copies(tmp_path)


@pytest.mark.parametrize("offset", [0, 4096])
def test_a_damaged_database_is_set_aside_whole_and_reported(tmp_path, offset):
    for copy in (1, 2):
        rig = Rig(tmp_path)
        rig.play(FOUR_LAUGHS)
        rig.listener.stop()
        with (tmp_path / "laughline.db").open("r+b") as file:
            file.seek(offset)
            file.write(b"\xab" * 8192)
        damaged = (tmp_path / "laughline.db").read_bytes()
        assert "damaged" in laughline("status", "--state-dir", tmp_path, status=1).stderr
        rig.boot()
        rig.play(FOUR_LAUGHS)
        assert rig.laughs() == 4
        rig.listener.stop()
        assert (tmp_path / f"damaged-{copy}/laughline.db").read_bytes() == damaged
    assert laughline("status", "--state-dir", tmp_path).stdout.count("was set aside") == 2


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data.replace(b"[0,", b"[x,")], ids=["empty", "value"]
)
def test_damage_that_sqlite_cannot_see_is_set_aside_too(tmp_path, damage):
    rig, database = Rig(tmp_path), tmp_path / "laughline.db"
    rig.play(FOUR_LAUGHS)
    rig.listener.stop()
    database.write_bytes(damage(database.read_bytes()))
    rig.boot()
    rig.play(FOUR_LAUGHS)
    assert (rig.laughs(), len(set_aside_copies(tmp_path))) == (4, 1)
