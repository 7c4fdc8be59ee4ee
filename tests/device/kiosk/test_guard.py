import pytest

from laughline.device.listener.mute import Mute, read_mute, write_mute
from laughline.device.store.database import open_store
from laughline.device.store.people import people
from tests.support.checks import consent

OWN = {"Host": "127.0.0.1:8480", "Origin": "http://127.0.0.1:8480", "Sec-Fetch-Site": "same-origin"}


@pytest.mark.parametrize(
    "foreign",
    [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Host": "example.com:8480", "Origin": "http://example.com:8480"},
        {"Host": "localhost.example.com", "Origin": "http://localhost.example.com"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_page_can_neither_unmute_nor_erase_nor_read_names(app, state_dir, foreign):
    write_mute(state_dir, Mute())
    person, client = consent(state_dir), app().test_client()
    for path in ("/unmute", "/profile/erase", "/profile/export"):
        assert client.post(path, data={"name": "Ana"}, headers=OWN | foreign).status_code == 403
    assert client.get("/profile/", headers=OWN | foreign).status_code == 403
    with open_store(state_dir) as connection:
        assert (read_mute(state_dir), people(connection)) == (Mute(), [person])


def test_its_own_page_can_unmute_but_not_by_a_link(app, state_dir):
    write_mute(state_dir, Mute())
    client = app().test_client()
    assert (client.get("/unmute", headers=OWN).status_code, read_mute(state_dir)) == (405, Mute())
    assert (client.post("/unmute", headers=OWN).status_code, read_mute(state_dir)) == (303, None)


def test_the_page_cannot_be_framed_or_cached(app):
    headers = app().test_client().get("/").headers
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"
