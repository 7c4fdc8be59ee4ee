"""A clinic made by `clinic setup`, with its real broker and collector, and devices that join it."""

import json
import subprocess
from contextlib import ExitStack, contextmanager

from laughline.host.settings import load_settings
from tests.support.commands import LAUGHLINE, wait_for
from tests.support.environment import program
from tests.support.in_process import run
from tests.support.servers import free_port


@contextmanager
def background(log, *command, until):
    with log.open("w") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=file)
    try:
        wait_for(lambda: until in log.read_text(), 120)
        yield process
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in log.read_text()


class Pilot:
    def __init__(self, folder, database=None, port=None):
        self.folder, self.settings_file = folder, folder / "clinic/laughline.toml"
        where = ["--dir", folder / "clinic", *(["--database", database] if database else [])]
        run("clinic", "setup", "--host", "127.0.0.1", "--port", port or free_port(), *where)
        self.settings = load_settings(self.settings_file)

    def at_clinic(self, *arguments):
        return run(*arguments, "--settings", self.settings_file)

    def clinic(self, *arguments):
        return self.at_clinic("clinic", *arguments)

    def on(self, name, *arguments):
        return run(*arguments, "--state-dir", self.folder / name)

    def add(self, name):
        """Add a device, have it join, and return its state folder."""
        self.clinic("add-device", name, "--out", file := self.folder / f"{name}.json")
        self.on(name, "join", file)
        return self.folder / name

    def sync(self, *names):
        for name in names:
            self.on(name, "sync", "--once")

    def states(self, name):
        """Return the state of each of a device's rollouts, the earliest first."""
        listed = map(json.loads, self.clinic("rollouts", "--json").splitlines())
        return [each["state"] for each in listed if each["device"] == name]


@contextmanager
def running_pilot(folder, database=None, port=None):
    with running_services(Pilot(folder, database, port)) as pilot:
        yield pilot


@contextmanager
def running_services(pilot):
    folder = pilot.folder
    broker = program("mosquitto"), "-c", folder / "clinic/broker/mosquitto.conf"
    collector = *LAUGHLINE, "collect", "--settings", pilot.settings_file
    with ExitStack() as running:
        running.enter_context(background(folder / "broker.log", *broker, until=" running"))
        running.enter_context(background(folder / "collector.log", *collector, until="collecting from"))
        yield pilot
