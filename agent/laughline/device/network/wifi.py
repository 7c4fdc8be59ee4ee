"""Lists, joins and rejoins Wi-Fi networks, through NetworkManager's D-Bus interface."""

import time
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, message_bus, new_method_call
from jeepney.auth import AuthenticationError
from jeepney.io.blocking import DBusConnection, open_dbus_connection
from jeepney.wrappers import unwrap_msg

from laughline.data.errors import LaughlineError
from laughline.device.network.view import Network, Outcome, Security

_MANAGER, _MANAGER_PATH = "org.freedesktop.NetworkManager", "/org/freedesktop/NetworkManager"
_DEVICE, _WIRELESS = f"{_MANAGER}.Device", f"{_MANAGER}.Device.Wireless"
_SETTINGS, _SETTINGS_PATH = f"{_MANAGER}.Settings", f"{_MANAGER_PATH}/Settings"
_PROFILE, _ACTIVATION = f"{_SETTINGS}.Connection", f"{_MANAGER}.Connection.Active"
_NONE = "/"  # in place of an object's path

# From NetworkManager's nm-dbus-interface.h.
_WIFI_TYPE = 2
_DISCONNECTED, _FAILED = 30, 120  # a device's states. Below the first, it is switched off or unmanaged
_ACTIVATED, _DEACTIVATED = 2, 4  # an activation's states
_PRIVACY, _PSK, _SAE = 0x1, 0x100, 0x400  # an access point's flags
_NO_SECRETS, _SUPPLICANT_DISCONNECT, _SSID_NOT_FOUND = 7, 8, 53
_FAILURES: dict[int, Outcome] = {
    _NO_SECRETS: "wrong_password",  # it was refused, and nobody offered another
    _SUPPLICANT_DISCONNECT: "wrong_password",
    _SSID_NOT_FOUND: "not_found",
}

_CALL_S, _SCAN_S, _POLL_S = 25, 15, 0.25
_JOIN_S = 100  # NetworkManager gives up after 25 s without the router, and 45 s without an address


class WifiError(LaughlineError):
    """There is no Wi-Fi to use, or NetworkManager refused."""


@contextmanager
def open_wifi() -> Iterator["Wifi"]:
    try:
        with open_dbus_connection("SYSTEM") as bus:
            yield Wifi(bus)
    except DBusErrorResponse as error:  # only its name, since its text could quote what was sent
        raise WifiError(f"NetworkManager cannot be used ({error.name})") from None
    except (OSError, AuthenticationError) as error:
        raise WifiError(f"NetworkManager cannot be reached ({error})") from error


class Wifi:
    """The first adapter that is switched on. A *profile* is NetworkManager's record of one network."""

    def __init__(self, bus: DBusConnection) -> None:
        self._bus = bus
        for path in self._call(_MANAGER_PATH, _MANAGER, "GetDevices"):
            device = self._properties(path, _DEVICE)
            if device["DeviceType"] == _WIFI_TYPE and device["State"] >= _DISCONNECTED:
                self._device: str = path
                return
        raise WifiError("there is no Wi-Fi adapter, or it is switched off")

    @property
    def is_disconnected(self) -> bool:
        return bool(self._properties(self._device, _DEVICE)["State"] == _DISCONNECTED)

    def scan(self) -> list[Network]:
        """Return each network in range once, the strongest first."""
        before, deadline = self._wireless()["LastScan"], time.monotonic() + _SCAN_S
        with suppress(DBusErrorResponse):  # it refuses while it connects, and the last scan must then do
            self._call(self._device, _WIRELESS, "RequestScan", "a{sv}", {})
            while self._wireless()["LastScan"] == before and time.monotonic() < deadline:
                time.sleep(_POLL_S)
        wireless, points = self._wireless(), {}
        for path in wireless["AccessPoints"]:
            with suppress(DBusErrorResponse):  # it has gone out of range meanwhile
                points[path] = self._properties(path, f"{_MANAGER}.AccessPoint")
        current = points.get(wireless["ActiveAccessPoint"], {}).get("Ssid")
        named = [point for point in points.values() if point["Ssid"].strip(b"\0")]
        named.sort(key=lambda point: point["Strength"], reverse=True)
        networks = (Network(point["Ssid"], _security(point), point["Ssid"] == current) for point in named)
        return list(dict.fromkeys(networks))

    def join(self, network: Network, password: str, *, is_hidden: bool = False) -> Outcome:
        """Join a network, and remember it. If that fails, go back to the one before, and keep nothing."""
        if network.security == "unsupported":
            return "unsupported"
        if not network.takes(password):
            return "wrong_password"
        former = self._active_profile()
        settings = _profile(network, password, is_hidden=is_hidden)
        # In memory until it has worked, so that a power cut leaves the old networks as they were.
        profile = self._call(_SETTINGS_PATH, _SETTINGS, "AddConnectionUnsaved", "a{sa{sv}}", settings)
        outcome: Outcome = "failed"
        try:
            outcome = self._await_activation(profile)
        finally:
            if outcome != "joined":
                self._call(profile, _PROFILE, "Delete")
                if former:
                    with suppress(DBusErrorResponse):  # it is out of range, and `reconnect` goes on trying
                        self._activate(former)
        if outcome == "joined":
            self._call(profile, _PROFILE, "Save")
            self._forget_old_passwords(network, profile)
        return outcome

    def reconnect(self, turn: int) -> None:
        """Try one of the remembered networks that are in range. Each `turn` takes the next."""
        profiles = []
        for path in self._properties(self._device, _DEVICE)["AvailableConnections"]:
            with suppress(DBusErrorResponse):  # another user's own
                if self._settings(path)["connection"].get("autoconnect", True):
                    profiles.append(path)
        if profiles:
            self._activate(sorted(profiles)[turn % len(profiles)])

    def _await_activation(self, profile: str) -> Outcome:
        # Only a signal tells why it failed: the device's own property has moved on by the next look.
        rule = MatchRule(type="signal", interface=_DEVICE, member="StateChanged", path=self._device)
        self._bus.send_and_get_reply(message_bus.AddMatch(rule), timeout=_CALL_S)
        with self._bus.filter(rule, queue=deque()) as changes:
            activation, deadline = self._activate(profile), time.monotonic() + _JOIN_S
            while (state := self._state_of(activation)) < _ACTIVATED and time.monotonic() < deadline:
                time.sleep(_POLL_S)
        if state == _ACTIVATED:
            return "joined"
        reasons = [reason for new, _, reason in (change.body for change in changes) if new == _FAILED]
        return _FAILURES.get(reasons[-1], "failed") if reasons else "failed"

    def _state_of(self, activation: str) -> int:
        try:
            return int(self._properties(activation, _ACTIVATION)["State"])
        except DBusErrorResponse:  # one that has failed is removed
            return _DEACTIVATED

    def _active_profile(self) -> str | None:
        with suppress(DBusErrorResponse):
            if (activation := self._properties(self._device, _DEVICE)["ActiveConnection"]) != _NONE:
                return str(self._properties(activation, _ACTIVATION)["Connection"])
        return None

    def _forget_old_passwords(self, network: Network, kept: str) -> None:
        """Delete a network's earlier profiles. An open namesake may be a stranger's, so it replaces none."""
        for path in self._call(_SETTINGS_PATH, _SETTINGS, "ListConnections"):
            with suppress(DBusErrorResponse):  # another user's own
                settings = self._settings(path)
                is_same = settings.get("802-11-wireless", {}).get("ssid") == network.ssid
                is_safer = network.security == "open" and "802-11-wireless-security" in settings
                if path != kept and is_same and not is_safer:
                    self._call(path, _PROFILE, "Delete")

    def _activate(self, profile: str) -> str:
        return str(
            self._call(_MANAGER_PATH, _MANAGER, "ActivateConnection", "ooo", profile, self._device, _NONE)
        )

    def _wireless(self) -> dict[str, Any]:
        return self._properties(self._device, _WIRELESS)

    def _settings(self, profile: str) -> dict[str, dict[str, Any]]:
        return {name: _values(group) for name, group in self._call(profile, _PROFILE, "GetSettings").items()}

    def _properties(self, path: str, interface: str) -> dict[str, Any]:
        return _values(self._call(path, "org.freedesktop.DBus.Properties", "GetAll", "s", interface))

    def _call(self, path: str, interface: str, method: str, signature: str = "", *arguments: object) -> Any:
        message = new_method_call(
            DBusAddress(path, _MANAGER, interface), method, signature or None, arguments
        )
        body = unwrap_msg(self._bus.send_and_get_reply(message, timeout=_CALL_S))
        return body[0] if body else None


def _values(variants: dict[str, tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, (_, value) in variants.items()}


def _security(point: dict[str, Any]) -> Security:
    offered = point["WpaFlags"] | point["RsnFlags"]
    if offered & _PSK:  # NetworkManager then uses WPA3 too, where both ends have it
        return "wpa-psk"
    if offered & _SAE:
        return "sae"
    return "unsupported" if point["Flags"] & _PRIVACY else "open"


def _profile(network: Network, password: str, *, is_hidden: bool) -> dict[str, dict[str, tuple[str, object]]]:
    """Return a new profile's settings, each with its D-Bus type."""
    settings: dict[str, dict[str, tuple[str, object]]] = {
        "connection": {
            "id": ("s", network.name),
            "uuid": ("s", str(uuid.uuid4())),
            "type": ("s", "802-11-wireless"),
        },
        "802-11-wireless": {"ssid": ("ay", network.ssid), "hidden": ("b", is_hidden)},
    }
    if network.security != "open":
        settings["802-11-wireless-security"] = {"key-mgmt": ("s", network.security), "psk": ("s", password)}
    return settings
