"""python-dbusmock's NetworkManager, with routers that check a password and have to be in range."""

import dbus
import dbusmock
from dbusmock.templates import networkmanager as stock
from dbusmock.templates.networkmanager import *  # noqa: F403 (a template's methods are its module's names)

DEVICE = "/org/freedesktop/NetworkManager/Devices/wlan0"
NO_SECRETS, NO_ADDRESS, SSID_NOT_FOUND = 7, 5, 53
routers = {}  # the password and the access point of each name


def load(mock, parameters):
    stock.load(mock, parameters)
    stock.AddEthernetDevice(mock, "eth0", "eth0", stock.DeviceState.DISCONNECTED)
    stock.AddWiFiDevice(mock, "wlan0", "wlan0", stock.DeviceState.DISCONNECTED)
    radio = stock.WIRELESS_DEVICE_IFACE
    device = dbusmock.get_object(DEVICE)
    device.AddProperties(radio, {"LastScan": dbus.Int64(0), "ActiveAccessPoint": dbus.ObjectPath("/")})
    device.AddMethod(radio, "RequestScan", "a{sv}", "", f"self.props['{radio}']['LastScan'] += 1")
    dbusmock.get_object(stock.MANAGER_OBJ).activate_connection = activate
    settings = dbusmock.get_object(stock.SETTINGS_OBJ)
    settings.add_unsaved = add_unsaved
    code = "ret = self.add_unsaved(self, args[0])"
    settings.AddMethod(stock.SETTINGS_IFACE, "AddConnectionUnsaved", "a{sa{sv}}", "o", code)


@dbus.service.method(dbusmock.MOCK_IFACE, in_signature="aysyub", out_signature="")
def AddRouter(self, ssid, password, strength, security, is_hidden):  # noqa: N802
    number = len(dbusmock.get_object(DEVICE).access_points)
    path = stock.AddAccessPoint(
        self, DEVICE, f"ap{number}", "", "11:22:33:44:55:66", 2, 2412, 54, strength, security
    )
    if not is_hidden:
        dbusmock.get_object(path).props[stock.ACCESS_POINT_IFACE]["Ssid"] = dbus.ByteArray(bytes(ssid))
    routers[bytes(ssid)] = password, path, is_hidden


def add_unsaved(self, settings):
    path = stock.SettingsAddConnection(self, settings)
    profile = dbusmock.get_object(path)
    profile.Set(stock.CSETTINGS_IFACE, "Unsaved", True)
    profile.AddMethod(
        stock.CSETTINGS_IFACE, "Save", "", "", f"self.Set('{stock.CSETTINGS_IFACE}', 'Unsaved', False)"
    )
    dbusmock.get_object(DEVICE).Get(stock.DEVICE_IFACE, "AvailableConnections").append(dbus.ObjectPath(path))
    return path


def activate(self, profile, device_path, _point):
    """Leave the network in use, as NetworkManager does, and then join the profile's or fail."""
    device, settings = dbusmock.get_object(device_path), dbusmock.get_object(profile).settings
    stock.RemoveActiveConnection(self, device_path, device.Get(stock.DEVICE_IFACE, "ActiveConnection"))
    wireless = settings["802-11-wireless"]
    password, point, is_hidden = routers.get(bytes(wireless["ssid"]), (None, "/", False))
    if password is None or (is_hidden and not wireless["hidden"]):
        reason = SSID_NOT_FOUND
    elif settings.get("802-11-wireless-security", {}).get("psk", "") != password:
        reason = NO_SECRETS
    elif bytes(wireless["ssid"]) == b"No addresses":
        reason = NO_ADDRESS
    else:
        device.Set(stock.WIRELESS_DEVICE_IFACE, "ActiveAccessPoint", dbus.ObjectPath(point))
        return stock.activate_connection(self, profile, device_path, point)
    device.EmitSignal(stock.DEVICE_IFACE, "StateChanged", "uuu", [stock.DeviceState.FAILED, 60, reason])
    stock.SetDeviceDisconnected(self, device_path)
    return dbus.ObjectPath("/org/freedesktop/NetworkManager/ActiveConnection/gone")
