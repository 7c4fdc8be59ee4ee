"""The soak's listener, which runs in a process of its own, with no more loaded than a real one has."""

import sqlite3
from pathlib import Path

import numpy as np

from benchmarks.soak.usage import used
from laughline.data.records import HOUR_S, EventCount
from laughline.host.settings import Settings
from tests.support.rig import ROOM_TONE, Rig
from tests.support.sounds import noise

FAULTS = ("unplugged", "zeros", "clipping", "overflow", "starved", "database held", "muted", "clock jump")
_FAULT_S = 120
WAKING_HOUR = ["laugh", "resident"] + ["speech"] * 12 + ["cough", "other", "other"]
_ZEROS, _CLIPPING = np.zeros(16_000, np.float32), noise(5, 0).clip(-1, 1)


def inject(rig: Rig, fault: str) -> None:
    microphone = rig.microphone
    microphone.is_plugged, microphone.overflows = fault != "unplugged", fault == "overflow"
    microphone.background = {"zeros": _ZEROS, "clipping": _CLIPPING}.get(fault, ROOM_TONE)
    other = sqlite3.connect(rig.settings.state_path / "laughline.db", isolation_level=None)
    if fault == "database held":
        other.execute("BEGIN EXCLUSIVE")
    elif fault == "muted":
        rig.ask("mute", seconds=_FAULT_S / 2)
    elif fault == "starved":
        rig.sleep(20)
        rig.listener.tick()
    jump_s = 5000 * (fault == "clock jump")
    rig.wall -= jump_s
    rig.run(_FAULT_S)
    rig.wall += jump_s
    other.close()
    microphone.is_plugged, microphone.background = True, ROOM_TONE


class Home:
    def __init__(self, state: Path, sounds: Path) -> None:
        self._sounds = {path.stem: list(np.load(path).values()) for path in sounds.iterdir()}
        self._rig = Rig(state, "2026-03-28T12:00", time_zone="Europe/Madrid")
        self._rng = np.random.default_rng(0)

    def settings(self) -> Settings:
        return self._rig.settings

    def live(self, hour: int) -> None:
        if hour % 24 < 16:
            for role in self._rng.permutation(WAKING_HOUR):
                self._rig.play(self._sounds[role][self._rng.integers(len(self._sounds[role]))])
            inject(self._rig, FAULTS[hour % len(FAULTS)])
        self._rig.run((hour + 1) * HOUR_S - self._rig.steady)

    def write(self) -> tuple[int, int]:
        self._rig.ask("write")
        return used()

    def stop(self) -> list[tuple[str, str]]:
        """Return what was heard, and how well the time was accounted for."""
        seconds, laughs, elapsed_s = self._rig.seconds(), self._rig.laughs(), self._rig.steady
        spoken_s = sum(row.seconds for row in self._rig.stored(EventCount) if row.subject)
        self._rig.listener.stop()
        seconds.pop("not_running", None)  # before the start, where time from the clock's jumps back was put
        return [
            ("heard", f"{laughs:,} laughs, and {spoken_s / 60:.0f} min of the resident's talk"),
            ("time accounted for, less time elapsed", f"{sum(seconds.values()) - elapsed_s:+.0f} s"),
        ]


_homes: list[Home] = []


def start(state: Path, sounds: Path) -> None:
    _homes.append(Home(state, sounds))


def call(method, *arguments):
    """Call a method of this process's Home."""
    return method(_homes[0], *arguments)
