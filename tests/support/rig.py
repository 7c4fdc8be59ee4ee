"""The real listener, store and models, on a simulated clock and microphone, far faster than real time."""

from datetime import datetime

import numpy as np

from laughline.analysis.coverage import with_gaps
from laughline.audio.devices import MicrophoneError
from laughline.audio.files import read_file
from laughline.audio.microphone import NOTHING, Reading
from laughline.data.records import Coverage
from laughline.device.clock import Clock
from laughline.device.listener.listener import Listener
from laughline.device.listener.requests import answer
from laughline.device.store.aggregates import device
from laughline.device.store.database import open_store
from laughline.device.store.tables import select
from laughline.host.settings import Settings
from laughline.pipeline import Pipeline
from laughline.sample import SAMPLE_FILE
from tests.support.sounds import noise

ROOM_TONE = noise(10, -66)
SAMPLE = read_file(SAMPLE_FILE)
# The sample's first laugh scores near the threshold, so the service's tests hear the third twice.
ONE_LAUGH = SAMPLE[18 * 16_000 : 21 * 16_000]
FOUR_LAUGHS = np.concatenate([SAMPLE[: 3 * 16_000], ONE_LAUGH, SAMPLE[6 * 16_000 :]])


def utc(text):
    return datetime.fromisoformat(f"{text}+00:00").timestamp()


class SimulatedMicrophone:
    """Plays `queued` once, and otherwise `background` in a loop."""

    name, address, hung_seconds, is_flowing = "simulated", "", 0.0, True

    def __init__(self):
        self.is_wanted, self.is_plugged, self.overflows = False, True, False
        self.background, self.queued = ROOM_TONE, ROOM_TONE[:0]
        self.due_samples = self._position = 0

    @property
    def fault(self):
        return None if self.is_plugged else MicrophoneError("the microphone is not connected")

    @property
    def is_open(self):
        return self.is_wanted and self.is_plugged

    def want(self, wanted):
        self.is_wanted = wanted
        self.reopen()

    def set_block(self, seconds):
        pass

    def look(self):
        pass

    def reopen(self):
        self.due_samples = 0

    def close(self, timeout_s):
        self.want(False)
        return True

    def read(self):
        count, self.due_samples = self.due_samples, 0
        if not (self.is_open and count):
            return NOTHING
        samples, self.queued = self.queued[:count], self.queued[count:]
        while missing := count - len(samples):
            start = self._position % len(self.background)
            self._position += len(more := self.background[start : start + missing])
            samples = np.concatenate([samples, more])
        if overflowed := self.overflows:
            samples, self.overflows = samples[: min(count // 2, 8000)], False
        return Reading(samples, samples, len(samples) / 16_000, overflowed)


class Rig:
    def __init__(self, state_dir, start="2026-03-10T12:00", *, synchronised=True, pipeline=None, **settings):
        self.wall, self.steady, self.synchronised = utc(start), 0.0, synchronised
        self.settings = Settings(**{"state_dir": str(state_dir), "time_zone": "UTC"} | settings)
        self._pipeline = pipeline
        self.boot()

    def boot(self):
        self.microphone = SimulatedMicrophone()
        clock = Clock(read=lambda: (self.wall, self.steady), synchronised=lambda: self.synchronised)
        self.listener = Listener(
            self.settings, self._pipeline or Pipeline(self.settings.state_path), self.microphone, clock
        )
        self._wait_s = self.listener.tick()

    def run(self, seconds):
        remaining = round(seconds * 16_000)
        while remaining:
            samples = min(remaining, round(self._wait_s * 16_000))
            self.sleep(samples / 16_000)
            self.microphone.due_samples += samples
            self._wait_s, remaining = self.listener.tick(), remaining - samples

    def play(self, samples):
        self.microphone.queued = samples
        self.run(len(samples) / 16_000 + 1)

    def sleep(self, seconds):
        """Let time pass with the listener not running."""
        self.wall, self.steady = self.wall + seconds, self.steady + seconds

    def ask(self, command, **arguments):
        return answer(self.listener, {"command": command, **arguments})

    def stored(self, record):
        self.ask("write")
        with open_store(self.settings.state_path) as connection:
            return select(connection, record)

    def ledger(self):
        hours = self.stored(Coverage)
        with open_store(self.settings.state_path) as connection:
            return with_gaps(hours, device(connection).first_heard, self.wall)

    def seconds(self):
        """Return the ledger's whole seconds by reason."""
        totals = {}
        for row in self.ledger():
            totals[row.reason] = totals.get(row.reason, 0) + row.seconds
        return {reason: round(seconds) for reason, seconds in totals.items() if round(seconds)}

    def laughs(self):
        return sum(hour.laughs for hour in self.stored(Coverage))
