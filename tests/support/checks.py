"""Real voices for a guided check, and a person who does one on the simulated listener."""

import csv

import msgspec
import numpy as np

from laughline.audio.files import read_file
from laughline.device.checks.view import View
from laughline.device.store.people import record_consent
from tests.support.commands import wait_for
from tests.support.sounds import noise


def at_peak(samples, peak=0.3):
    return (samples * (peak / np.abs(samples).max())).astype(np.float32)


def real_vowels(shared):
    """Return the three longest vowels of the controls."""
    paths = sorted((shared / "data/vowels/HC_AH").glob("*.wav"), key=lambda path: path.stat().st_size)
    return [at_peak(read_file(path)) for path in paths[-3:]]


def real_laughs(shared):
    """Return four laughs, with a pause before each."""
    paths = sorted((shared / "data/laughs/test/scratch").glob("*.opus"))
    pause = np.zeros(32_000, np.float32)
    return np.concatenate([*(part for path in paths for part in (pause, at_peak(read_file(path)))), pause])


def real_reading(shared, subject="03d574", seconds=24):
    return at_peak(read_file(shared / f"data/italian/reading/{subject}-1-1.opus")[: seconds * 16_000])


def real_cough(shared):
    """Return a second of someone clearing their throat."""
    with (shared / "data/home/manifest.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if row["dataset"] == "covid19-cough")
    samples = read_file(shared / "data/home" / row["path"])
    start = max(0, np.argmax(np.abs(samples) > 0.3 * np.abs(samples).max()) - 800)
    return at_peak(samples[start : start + 16_000])


def consent(state_dir, name="Ana", *, study=False):
    return record_consent(state_dir, name, *(["checks", "study"] if study else ["checks"]), now=1_700_000_000)


class Visit:
    """Does what the page does: it starts a check, acts, and keeps looking while time passes."""

    def __init__(self, rig, *, name="Ana", study=False, **start):
        self.rig, self.person = rig, consent(rig.settings.state_path, name, study=study)
        self.id = rig.ask("check_start", pseudonym=self.person.pseudonym, medication="1_to_3h", **start)["id"]

    @property
    def view(self):
        return msgspec.convert(self.rig.ask("check_look", id=self.id), View)

    def act(self, *actions):
        for action in actions:
            self.rig.ask("check_act", id=self.id, action=action)
        return self.view

    def wait(self, seconds):
        for _ in range(round(seconds * 2)):
            self.rig.run(0.5)
            view = self.view
        return view

    def play(self, samples):
        self.rig.microphone.queued = samples + noise(len(samples) / 16_000, -66)
        return self.wait(len(samples) / 16_000 + 1.5)

    def measured(self):
        """Wait for the verdict on a take. The child measures in real time."""
        while self.view.stage == "take":
            self.wait(0.5)
        return wait_for(lambda: (view := self.view).stage != "measuring" and view, 60)

    def take(self, samples):
        self.act("take")
        self.wait(3.5)
        self.play(samples)
        return self.measured()

    def read(self, samples):
        self.act("read")
        self.play(samples)
        return self.act("end_reading")

    def laugh(self, samples, action="pose"):
        self.act(action)
        self.play(samples)
        return self.act("end_laughs")
