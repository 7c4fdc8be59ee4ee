import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from laughline.device.kiosk.app import create_app
from laughline.device.listener.ambient import write_ambient
from laughline.host.settings import KioskSettings, Settings
from tests.device.kiosk.scripted import ScriptedListener
from tests.device.kiosk.touch import LEAN_CHROMIUM, NOW
from tests.support.environment import program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    browser = playwright.chromium.launch(executable_path=program("chromium"), args=LEAN_CHROMIUM)
    yield browser
    browser.close()


@pytest.fixture
def page(browser):
    """A touch screen of 800×480, on which any script error or request to the outside fails the test."""
    context = browser.new_context(
        viewport={"width": 800, "height": 480}, has_touch=True, reduced_motion="reduce"
    )
    context.clock.set_fixed_time(NOW)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def state_dir(tmp_path):
    """Of a home whose household has said yes to listening."""
    write_ambient(tmp_path / "state", is_allowed=True)
    return tmp_path / "state"


@pytest.fixture
def app(state_dir):
    def create(fleet=None, **kiosk):
        home = {
            "state_dir": str(state_dir),
            "time_zone": "Europe/Madrid",
            "trust_clock": True,
            "fleet": fleet,
        }
        return create_app(Settings(**home, kiosk=KioskSettings(**kiosk)))

    return create


@pytest.fixture
def plug_stick(tmp_path, monkeypatch):
    """Return what makes a folder that passes for a mounted USB stick."""
    monkeypatch.setattr("laughline.device.kiosk.sticks.MEDIA", [tmp_path / "media"])
    monkeypatch.setattr("os.path.ismount", lambda path: Path(path).name.startswith("sd"))

    def plug(name="sda1"):
        (stick := tmp_path / "media/laughline" / name).mkdir(parents=True)
        return stick

    return plug


@pytest.fixture
def listener(state_dir):
    with ScriptedListener(state_dir) as listener:
        yield listener


@pytest.fixture
def serve(app):
    """Start a kiosk with these settings in this process, and return its address."""

    def start(fleet=None, **kiosk):
        server = make_server("127.0.0.1", 0, app(fleet, **kiosk), threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        servers.callback(server.server_close)
        servers.callback(server.shutdown)
        return f"http://127.0.0.1:{server.port}"

    with ExitStack() as servers:
        yield start
