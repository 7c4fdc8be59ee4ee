"""Uses the page as a person does."""

from contextlib import contextmanager

import av
import numpy as np
from playwright.sync_api import expect

READING_MS = 1600  # a tap on the same spot that comes sooner is taken for a second one
NOW = "2026-03-10T12:00:00Z"  # the browser's date stands still here, while its timers run
# Chromium's address bar costs over a CPU-second for each window. This list replaces Playwright's own.
UNUSED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,AimEnabled,LensOverlay,MediaRouter,"
    "OptimizationHints,NetworkTimeServiceQuerying,PaintHolding,HttpsUpgrades,DestroyProfileOnBrowserClose"
)
LEAN_CHROMIUM = ["--disable-gpu", f"--disable-features={UNUSED_FEATURES}"]


def tap(page, label):
    button = page.get_by_role("button", name=label, exact=True)
    button.wait_for()
    page.clock.fast_forward(READING_MS)
    button.tap()
    _await_the_browsers_click(page)


def _await_the_browsers_click(page):
    """The click that follows a touch must come before the clock moves on. Input is handled in order."""
    page.mouse.move(0, 0)


@contextmanager
def _stopped_clock(page):
    page.clock.pause_at(NOW)
    yield
    page.clock.resume()


def _stroke(page, points):
    session = page.context.new_cdp_session(page)
    kinds = ["touchStart", *["touchMove"] * (len(points) - 1), "touchEnd"]
    for kind, point in zip(kinds, [*([{"x": x, "y": y}] for x, y in points), []], strict=True):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": point})
    _await_the_browsers_click(page)


def centre(page, label):
    box = page.get_by_role("button", name=label, exact=True).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def touch(page, *strokes):
    """Each stroke is (start in seconds, points). The page sees these times, however slow the machine is."""
    with _stopped_clock(page):
        last_s = 0
        for start_s, points in strokes:
            page.clock.fast_forward(round((start_s - last_s) * 1000))
            _stroke(page, points)
            last_s = start_s


def tap_twice(page, label, then):
    """Tap a button, and the same spot 0.8 s later, when the screen named `then` lies under the finger."""
    spot = centre(page, label)
    page.clock.fast_forward(READING_MS)
    with _stopped_clock(page):
        _stroke(page, [spot])
        expect_screen(page, then)
        page.evaluate("window.isAnswered = false; addEventListener('submit', () => isAnswered = true)")
        page.clock.fast_forward(800)
        _stroke(page, [spot])
    assert not page.evaluate("isAnswered")
    assert page.locator("main").get_attribute("data-screen") == then


def type_code(page, code):
    page.clock.fast_forward(READING_MS)
    touch(page, *((0.4 * n, [centre(page, digit)]) for n, digit in enumerate(code)))


def press(page, label):
    """Reach a button with Tab, and press Enter."""
    button = page.get_by_role("button", name=label, exact=True)
    button.wait_for()
    for _ in range(20):
        page.keyboard.press("Tab")
        if button.evaluate("(button) => button === document.activeElement"):
            return page.keyboard.press("Enter")
    raise AssertionError(f"Tab does not reach {label}")


def expect_heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text)


def expect_screen(page, *names):
    """Wait for one of these screens, and return its name."""
    selector = ", ".join(f'main[data-screen="{name}"]' for name in names)
    while True:
        page.wait_for_selector(selector, timeout=90_000)
        if (name := page.evaluate("document.querySelector('main').dataset.screen")) in names:
            return name


def write_video(path):
    """Write a second of one colour, with a tone."""
    path.parent.mkdir(exist_ok=True)
    tone = av.AudioFrame.from_ndarray(np.sin(np.arange(48_000, dtype="f4") / 20)[None], "flt", "mono")
    tone.sample_rate, tone.pts = 48_000, 0
    with av.open(str(path), "w") as container:
        picture = container.add_stream("libvpx", rate=2, width=160, height=90)
        sound = container.add_stream("libopus", rate=48_000, layout="mono")
        for _ in range(2):
            container.mux(picture.encode(av.VideoFrame.from_ndarray(np.full((90, 160, 3), 120, np.uint8))))
        container.mux([*picture.encode(None), *sound.encode(tone), *sound.encode(None)])
    return path
