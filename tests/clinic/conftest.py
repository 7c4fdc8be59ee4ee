import pytest

from laughline_clinic.db.connection import open_clinic


@pytest.fixture
def clinic(database):
    with open_clinic(database) as engine:
        yield engine
