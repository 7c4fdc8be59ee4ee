import logging
import os
import time

import pytest
from playwright.sync_api import expect

from laughline.data.period import DAY_S
from laughline.device.kiosk.wifi import KEY_GROUPS
from laughline.device.network.service import NetworkService
from laughline.device.store.contact import CONTACT_FILE, note_contact
from laughline.host.settings import FleetSettings
from tests.device.kiosk.touch import READING_MS, expect_heading, expect_screen, tap
from tests.support.wifi import serving

NAME = "<img src=x>{0}&"


@pytest.fixture
def fleet(tmp_path):
    """Of a device that joined its clinic three days ago."""
    (password := tmp_path / "password").touch()
    os.utime(password, (0, time.time() - 3 * DAY_S))
    return FleetSettings("clinic.invalid", password_file=str(password))


def type_password(page, text):
    for character in text:
        group = next(number for number, keys in enumerate(KEY_GROUPS, 1) if character in keys)
        opener = page.locator(f'[data-opens="group-{group}"]')
        opener.wait_for()
        page.clock.fast_forward(READING_MS)
        opener.click()
        tap(page, character.strip() or "Space")


def test_the_keys_hold_every_character_that_a_password_may_have():
    assert set("".join(KEY_GROUPS)) >= set(map(chr, range(32, 127)))
    assert max(map(len, KEY_GROUPS)) <= 11


def test_a_household_puts_a_wrong_password_right_and_joins_its_new_router(
    page, serve, listener, air, network_folder, fleet, state_dir, caplog
):
    caplog.set_level(logging.INFO)
    air.add_router(NAME, 'aZ 0"&+z', strength=90)
    with serving(network_folder, NetworkService(is_locked=False).answer):
        page.goto(serve(fleet))
        expect(page.locator(".notice")).to_contain_text("not been reached for 3 days")
        tap(page, "Wi-Fi")
        page.clock.run_for(2000)
        tap(page, NAME)
        type_password(page, 'aZ 0"&+')
        tap(page, "Connect")
        expect_heading(page, "A password has 8 to 63 characters.")
        type_password(page, "y")
        tap(page, "Connect")
        expect_heading(page, "Wrong password. Please check it.")
        expect(page.locator("#code")).to_have_value('aZ 0"&+y')
        assert air.current == "Old router"
        tap(page, "Delete")
        type_password(page, "z")
        tap(page, "Connect")
        expect_screen(page, "wifi_ended")
    expect_heading(page, "Connected")
    assert air.current == NAME
    assert page.evaluate("document.querySelector('main').typed") is None
    assert "wrong_password" in caplog.text
    assert "aZ" not in caplog.text
    assert not [path for path in state_dir.rglob("*") if path.is_file() and b"aZ 0" in path.read_bytes()]


def test_the_notice_comes_after_two_days_without_an_answer(app, listener, state_dir, fleet):
    client = app(fleet).test_client()
    note_contact(state_dir, time.time())
    for days, is_shown in ((1.9, False), (2.1, True)):
        os.utime(state_dir / CONTACT_FILE, (0, time.time() - days * DAY_S))
        home = client.get("/").text
        assert ("not been reached for 2 days" in home, "/wifi/scan" in home) == (is_shown, is_shown)
    note_contact(state_dir, time.time())
    assert "not been reached" not in client.get("/").text
    assert "not been reached" not in app().test_client().get("/").text


def test_a_walk_up_kiosk_says_to_tell_the_staff_and_offers_no_network(app, listener, fleet, network_folder):
    client = app(fleet, walk_up=True).test_client()
    assert "3 days. Please tell a member of staff" in client.get("/").text
    assert "/wifi" not in client.get("/").text + client.get("/kept").text
    assert {client.post(f"/wifi/{path}").status_code for path in ("scan", "choose", "join")} == {404}


def test_with_no_network_service_the_screen_says_so_and_a_bad_form_is_refused(app, network_folder):
    client = app().test_client()
    assert "The Wi-Fi cannot be used" in client.post("/wifi/scan").text
    for ssid, security in (("not hex", "open"), ("41", "wep")):
        assert client.post("/wifi/join", data={"ssid": ssid, "security": security}).status_code == 400
