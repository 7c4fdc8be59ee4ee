"""A database is lost after any sequence of changes. Set LAUGHLINE_SEQUENCES to try more seeds."""

import os
import random

import pytest

from laughline_clinic.db.connection import open_clinic
from tests.clinic.test_any_sequence import Pilot, number_of, random_step
from tests.support.in_process import run


@pytest.mark.parametrize("seed", range(int(os.environ.get("LAUGHLINE_SEQUENCES", "2"))))
def test_a_restore_brings_back_no_deleted_row_and_gives_each_other_to_its_patient(tmp_path, seed):
    def live(steps):
        for _ in range(steps):
            step, *arguments = random_step(pilot, rng)
            step(*arguments)

    def sync_all():
        for choice in range(len(pilot.devices)):
            pilot.sync(choice)
        return pilot.at_clinic()

    rng, database, file = random.Random(seed), tmp_path / "clinic.db", tmp_path / "backup"
    with open_clinic(str(database), state_dir=tmp_path) as clinic:
        (pilot := Pilot(clinic)).settle_in(0)
        live(15)
        backed_up = pilot.at_clinic()
        run("clinic", "backup", "--out", file, "--database", database)
        live(20)
        before = sync_all()
        database.unlink()
        assert "stay as they last were" in run("clinic", "restore", file, "--yes", "--database", database)
        assert pilot.at_clinic() == {row: whose for row, whose in before.items() if row in backed_up}
        somewhere = backed_up.keys() | {number_of(row) for device in pilot.devices for row in device.rows}
        assert sync_all() == {row: whose for row, whose in before.items() if row in somewhere}
