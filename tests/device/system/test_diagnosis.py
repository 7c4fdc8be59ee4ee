import pytest

from laughline.data.faults import FAULTS
from laughline.device.system import diagnosis
from laughline.host.settings import Settings


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "state").mkdir(0o770)
    return Settings(state_dir=str(tmp_path / "state"), trust_clock=True)


def test_the_codes_follow_the_state_folder_and_each_has_words(settings, monkeypatch):
    assert diagnosis.fault_codes(settings) == ["not_running"]
    (settings.state_path / "damaged-1").mkdir()
    settings.state_path.chmod(0o777)
    assert diagnosis.fault_codes(settings) == ["data_exposed", "database_damaged", "not_running"]
    monkeypatch.setattr(diagnosis, "_MIN_FREE_MB", 10**12)
    assert "disk_full" in diagnosis.fault_codes(settings)
    assert FAULTS.keys() >= {"data_exposed", *diagnosis.fault_codes(settings)}


def test_an_installed_device_says_if_it_could_not_take_a_new_network(
    settings, air, network_folder, monkeypatch
):
    monkeypatch.setattr(diagnosis, "_is_under_systemd", lambda _: True)
    assert [each.result for each in diagnosis.wifi(settings)] == ["ok"]
    air.switch_off()
    assert [(each.result, each.fault) for each in diagnosis.wifi(settings)] == [
        ("warning", "wifi_unavailable")
    ]
    network_folder.rmdir()
    assert [each.result for each in diagnosis.wifi(settings)] == ["failed"]
