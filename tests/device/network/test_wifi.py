import pytest

from laughline.device.network.view import Network
from laughline.device.network.wifi import WifiError, open_wifi
from tests.support.wifi import ENTERPRISE, OLD, WPA3

OLD_PROFILE = ("Old router", "old password", True)


def join(name, password, security="wpa-psk"):
    with open_wifi() as wifi:
        return wifi.join(Network(name.encode(), security), password)


def test_a_scan_lists_each_name_once_and_the_strongest_first(air):
    for strength in (20, 90):
        air.add_router("Two bands", "password", strength=strength)
    air.add_router("Café", strength=70)
    air.add_router("New kind", "p", security=WPA3, strength=40)
    air.add_router("Office", security=ENTERPRISE, strength=30)
    air.add_router(b"\xff\n\xe2\x80\xaeevil", strength=10)
    air.add_router("Hidden", "password", is_hidden=True)
    with open_wifi() as wifi:
        assert [(each.name, each.security, each.is_current) for each in wifi.scan()] == [
            ("Two bands", "wpa-psk", False),
            ("Café", "open", False),
            ("Old router", "wpa-psk", True),
            ("New kind", "sae", False),
            ("Office", "unsupported", False),
            ("\ufffd\ufffd\ufffdevil", "open", False),
        ]


def test_a_network_that_was_joined_is_saved_beside_the_old_one(air):
    air.add_router("New", "new password")
    assert join("New", "new password") == "joined"
    assert (air.current, air.profiles) == ("New", [("New", "new password", True), OLD_PROFILE])


def test_a_failure_names_its_cause_and_leaves_the_old_network_working(air):
    air.add_router("New", "new password")
    air.add_router("No addresses", "password")
    for name, password, outcome in (
        ("New", "not the password", "wrong_password"),
        ("New", "short", "wrong_password"),
        ("New", "with a \0 in it", "wrong_password"),
        ("Old router", "not the password", "wrong_password"),
        ("Elsewhere", "password", "not_found"),
        ("No addresses", "password", "failed"),
    ):
        assert (join(name, password), air.current, air.profiles) == (outcome, "Old router", [OLD_PROFILE])


def test_a_routers_new_password_replaces_its_old_one_but_an_open_namesake_does_not(air):
    air.add_router(OLD.ssid, "changed password")
    assert join("Old router", "changed password") == "joined"
    air.add_router(OLD.ssid)
    assert join("Old router", "", "open") == "joined"
    assert air.profiles == [("Old router", "", True), ("Old router", "changed password", True)]


def test_a_radio_that_is_off_is_an_error(air):
    air.switch_off()
    with pytest.raises(WifiError, match="switched off"):
        join("Old router", "old password")


def test_a_system_without_network_manager_is_an_error(bus):
    with pytest.raises(WifiError, match="ServiceUnknown"):
        join("Old router", "old password")
