import pytest


@pytest.fixture(autouse=True)
def stick(tmp_path, monkeypatch):
    monkeypatch.setattr("laughline.device.network.stick.STICKS", tmp_path / "media")
    (folder := tmp_path / "media/sda1").mkdir(parents=True)
    return folder
