"""From the end of a take to the next screen, with the real listener and kiosk on a virtual microphone.

The page's script is stood in for by requests at its own pace, so a browser's drawing is left out.
"""

import html
import json
import re
import time
from functools import partial

import numpy as np

from benchmarks.speed.pages import serving
from benchmarks.speed.recordings import italians
from benchmarks.speed.table import Row
from benchmarks.speed.timing import Services
from laughline.device.checks.take import TAKE_S
from laughline.device.listener.ambient import write_ambient
from tests.support.checks import at_peak, consent
from tests.support.homes import live_home, save
from tests.support.listening import listening
from tests.support.microphone import VirtualMicrophone
from tests.support.sounds import noise

_POLL_S, _MEASURING_POLL_S = 0.1, 0.025  # as in kiosk.js


class Page:
    def __init__(self, fetch):
        self._fetch = fetch
        self._show(fetch("/check", {"name": "Ana", "medication": "takes_none"}))
        self.id = re.search(r"/check/(\w+)", self._watch)[1]

    def post(self, action):
        self._show(self._fetch(f"/check/{self.id}/{action}", {}))

    def poll(self):
        """Return the screen's readings, or none if the screen has changed."""
        time.sleep(_MEASURING_POLL_S if self.screen == "measuring" else _POLL_S)
        if (text := self._fetch(self._watch)).startswith("{"):
            return json.loads(text)
        self._show(text)
        return {}

    def wait_for(self, screen):
        while self.screen != screen:
            if self.screen in ("stopped", "room_loud"):
                raise SystemExit(f"the check came to its {self.screen} screen")
            self.poll()

    def _show(self, text):
        self.screen = re.search(r'data-screen="(\w+)"', text)[1]
        self._watch = html.unescape(found[1]) if (found := re.search(r'data-watch="(.*?)"', text)) else ""


def one_take(fetch, microphone, services, vowel):
    page = Page(fetch)
    page.wait_for("vowel_ready")
    page.post("take")
    page.wait_for("take")
    player, end = microphone.play(vowel), np.inf
    while page.screen in ("take", "measuring"):
        progress = page.poll().get("progress", 0)
        if page.screen == "take" and 0 < progress < 1:
            end = min(end, time.perf_counter() + (1 - progress) * TAKE_S)
            services.start()
    cost = services.cost()._replace(wall_s=time.perf_counter() - end)
    player.wait()
    page.post("cancel/discarded")
    # A take that lost audio to a busy machine ends early, and is done again.
    return cost if cost.wall_s > 0 else one_take(fetch, microphone, services, vowel)


def kiosk(bench):
    vowel = at_peak(italians("vowel_a", 8)[0])
    for size, days in [("6 months stored", 182), ("5 years stored", 1826)]:
        state = save(bench.folder / f"kiosk-{days}", snapshot=live_home(days))
        consent(state)
        write_ambient(state, is_allowed=True)
        with (
            VirtualMicrophone() as microphone,
            listening(state, microphone.environment) as listener,
            serving("kiosk", "--state-dir", state) as (server, fetch),
        ):
            microphone.play(noise(60 + 40 * bench.repeats, -66))
            listener.wait_until("listening", 60)
            services = Services(listener.process, server)
            [cost] = bench.least(partial(one_take, fetch, microphone, services, vowel))
            yield Row("a take's end to the next screen", "kiosk", size, cost, max_s=0.3)
            yield Row(
                "the home screen", "kiosk", size, *bench.least(Services(server).job(partial(fetch, "/")))
            )
