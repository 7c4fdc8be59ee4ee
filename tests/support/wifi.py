"""A mock of NetworkManager on a private bus, and the network service in front of it."""

import os
import subprocess
import threading
from contextlib import closing, contextmanager
from pathlib import Path

from jeepney import DBusAddress, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from laughline.device.listener.control import ControlServer
from laughline.device.network.view import Network
from laughline.device.network.wifi import open_wifi
from tests.support.commands import wait_for
from tests.support.environment import missing, program

NAME, PATH = "org.freedesktop.NetworkManager", "/org/freedesktop/NetworkManager"
DEVICE = f"{PATH}/Devices/wlan0"
OPEN, WPA2, ENTERPRISE, WPA3 = 0, 0x100, 0x200, 0x400
OLD = Network(b"Old router", "wpa-psk")
# From PyPI, the mock would need a compiler and D-Bus's headers before any `uv run` could start.
_SYSTEM_PYTHON = "/usr/bin/python3"


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def private_bus(folder):
    daemon = [
        program("dbus-daemon"),
        "--session",
        "--nofork",
        "--print-address",
        f"--address=unix:dir={folder}",
    ]
    with _running(daemon, stdout=subprocess.PIPE, text=True) as bus:
        yield bus.stdout.readline().strip()


@contextmanager
def network_manager(address):
    template = Path(__file__).with_name("wifi_template.py")
    if subprocess.run([_SYSTEM_PYTHON, "-c", "import dbusmock"], capture_output=True).returncode:
        missing("python3-dbusmock is not installed")
    command = [_SYSTEM_PYTHON, "-m", "dbusmock", "--template", template, "--logfile", os.devnull]
    environment = os.environ | {"DBUS_SYSTEM_BUS_ADDRESS": address}
    with _running(command, env=environment), open_dbus_connection(address) as bus:
        wait_for(lambda: bus.send_and_get_reply(message_bus.NameHasOwner(NAME)).body[0])
        yield Air(bus)


class Air:
    """The routers around a device, and what its NetworkManager holds."""

    def __init__(self, bus):
        self._bus = bus

    def add_router(self, ssid, password="", *, strength=50, security=None, is_hidden=False):
        ssid = ssid.encode() if isinstance(ssid, str) else ssid
        security = security or (WPA2 if password else OPEN)
        self._mock("AddRouter", "aysyub", ssid, password, strength, security, is_hidden)

    def join_old_router(self):
        self.add_router(OLD.ssid, "old password")
        with open_wifi() as wifi:
            assert wifi.join(OLD, "old password") == "joined"

    def drop(self):
        self._mock("RemoveActiveConnection", "ss", DEVICE, self._get(DEVICE, "Device", "ActiveConnection"))

    def add_unreadable_profile(self):
        paths = [*self._get(DEVICE, "Device", "AvailableConnections"), f"{PATH}/Settings/unreadable"]
        self._mock("SetProperty", "sssv", DEVICE, f"{NAME}.Device", "AvailableConnections", ("ao", paths))

    def switch_off(self):
        self._mock("SetProperty", "sssv", DEVICE, f"{NAME}.Device", "State", ("u", 20))

    @property
    def current(self):
        activation = self._get(DEVICE, "Device", "ActiveConnection")
        return None if activation == "/" else self._get(activation, "Connection.Active", "Id")

    @property
    def profiles(self):
        """The name and the password of each, and whether it would outlast a restart."""
        found = []
        for path in self._get(f"{PATH}/Settings", "Settings", "Connections"):
            settings = self._call(path, f"{NAME}.Settings.Connection", "GetSettings")
            password = settings.get("802-11-wireless-security", {}).get("psk", ("s", ""))[1]
            is_saved = not self._get(path, "Settings.Connection", "Unsaved")
            found.append((settings["connection"]["id"][1], password, is_saved))
        return sorted(found)

    def _get(self, path, interface, name):
        return self._call(path, "org.freedesktop.DBus.Properties", "Get", "ss", f"{NAME}.{interface}", name)[
            1
        ]

    def _mock(self, method, signature, *arguments):
        self._call("/org/freedesktop", "org.freedesktop.DBus.Mock", method, signature, *arguments)

    def _call(self, path, interface, method, signature=None, *arguments):
        message = new_method_call(DBusAddress(path, NAME, interface), method, signature, arguments)
        return next(iter(unwrap_msg(self._bus.send_and_get_reply(message, timeout=30))), None)


@contextmanager
def serving(folder, answer):
    """Answer on the network service's socket, in a thread."""
    (wake, waker), is_over = os.pipe(), threading.Event()

    def run():
        while not is_over.is_set():
            server.serve(answer, wait_s=1, wake=wake)

    with closing(ControlServer(folder)) as server:
        server.serve(answer, wait_s=0, wake=wake)
        (thread := threading.Thread(target=run)).start()
        try:
            yield
        finally:
            is_over.set()
            os.close(waker)
            thread.join()
            os.close(wake)
