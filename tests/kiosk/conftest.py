import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from laughline.kiosk.app import create_app
from laughline.settings import KioskSettings, Settings
from tests.kiosk.scripted import ScriptedListener
from tests.support.environment import program

expect.set_options(timeout=30_000)

# Chromium's address bar costs over a CPU-second for each window. This list replaces Playwright's own.
UNUSED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,AimEnabled,LensOverlay,MediaRouter,"
    "OptimizationHints,NetworkTimeServiceQuerying,PaintHolding,HttpsUpgrades,DestroyProfileOnBrowserClose"
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        options = ["--disable-gpu", f"--disable-features={UNUSED_FEATURES}"]
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=options)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A touch screen of 800×480, on which any script error or request to the outside fails the test."""
    context = browser.new_context(
        viewport={"width": 800, "height": 480}, has_touch=True, reduced_motion="reduce"
    )
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def state_dir(tmp_path):
    (tmp_path / "state").mkdir()
    return tmp_path / "state"


@pytest.fixture
def app(state_dir):
    return lambda **kiosk: create_app(
        Settings(state_dir=str(state_dir), time_zone="Europe/Madrid", kiosk=KioskSettings(**kiosk))
    )


@pytest.fixture
def listener(state_dir):
    with ScriptedListener(state_dir) as listener:
        yield listener


@pytest.fixture
def serve(app):
    """Start a kiosk with these settings in this process, and return its address."""

    def start(**kiosk):
        server = make_server("127.0.0.1", 0, app(**kiosk), threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        servers.callback(server.server_close)
        servers.callback(server.shutdown)
        return f"http://127.0.0.1:{server.port}"

    with ExitStack() as servers:
        yield start
