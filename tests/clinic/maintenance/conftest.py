from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from laughline_clinic.db.connection import open_clinic
from tests.support.pilot import Pilot


def lose(database):
    if "://" in database:
        with psycopg.connect(database) as connection:
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    else:
        Path(database).unlink()


class Office(Pilot):
    """A clinic that is set up, with no service running."""

    @contextmanager
    def opened(self):
        with open_clinic(self.settings.clinic_database, state_dir=self.settings.state_path) as engine:
            yield engine


@pytest.fixture
def office(tmp_path, database):
    return Office(tmp_path, database if "://" in database else None)


@pytest.fixture
def sqlite_office(tmp_path):
    return Office(tmp_path)
