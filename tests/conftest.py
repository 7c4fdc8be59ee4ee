import os

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from tests.support import servers
from tests.support.environment import shared_folder
from tests.support.microphone import VirtualMicrophone

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_settings_and_state(tmp_path_factory):
    """Keep every test away from the settings and state of the machine that runs it."""
    home = tmp_path_factory.mktemp("home")
    (home / "laughline.toml").write_text('time_zone = "UTC"\n')
    os.environ["LAUGHLINE_SETTINGS"] = str(home / "laughline.toml")
    os.environ["XDG_STATE_HOME"] = str(home / "state")
    os.environ["XDG_CACHE_HOME"] = str(home / "cache")


@pytest.fixture(scope="session", autouse=True)
def _one_blas_thread():
    """Work in one thread, as the commands do. More would only spin, on cores that other tests need."""
    with threadpool_limits(1, "blas"):
        yield


@pytest.fixture(scope="session")
def shared():
    return shared_folder()


@pytest.fixture
def microphone():
    with VirtualMicrophone() as microphone:
        yield microphone


@pytest.fixture(scope="session")
def new_postgresql_database():
    with servers.postgresql("-F") as new_database:
        yield new_database


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "clinic.db")
    return request.getfixturevalue("new_postgresql_database")()
