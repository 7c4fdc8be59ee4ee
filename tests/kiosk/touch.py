"""Uses the page as a person does."""

import av
import numpy as np
from playwright.sync_api import expect

READING_MS = 700  # a tap that comes sooner is taken for a tremor's


def tap(page, label):
    button = page.get_by_role("button", name=label, exact=True)
    button.wait_for()
    page.wait_for_timeout(READING_MS)
    button.tap()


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
