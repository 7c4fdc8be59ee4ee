import pytest

from tests.support.wifi import network_manager, private_bus


@pytest.fixture
def bus(tmp_path_factory, monkeypatch):
    """A private bus in place of the system's, with nothing on it."""
    with private_bus(tmp_path_factory.mktemp("bus")) as address:
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", address)
        yield address


@pytest.fixture
def air(bus):
    """The mock of NetworkManager, on the household's old router."""
    with network_manager(bus) as air:
        air.join_old_router()
        yield air


@pytest.fixture
def network_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "network").mkdir()
    monkeypatch.setattr("laughline.device.network.view.RUNTIME", folder)
    return folder
