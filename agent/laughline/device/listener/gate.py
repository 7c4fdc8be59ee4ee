"""Tells a noise gate's zeros from a dead microphone's, by the sound around them.

A gate opens for a sound and closes again. With no gate, a microphone that works gives the room's noise.
"""

import numpy as np
from msgspec.structs import replace

from laughline.audio import Samples
from laughline.data.records import Coverage, Reason
from laughline.device.clock import Now
from laughline.device.store.tally import Tally

MAX_SILENCE_S = 12 * 3600  # longer than a night's sleep
_SETTLING_S = 1.0  # a stream may open with a pop
_MAX_OPENING_S = 120.0
_SOUND_LEVEL, _MIN_SOUND_S = 0.003, 0.03  # −50 dBFS, for longer than a click
_ROOM_NOISE_SPAN = 0.02  # about −52 dBFS; a gate would close on it
_HINT_OF_ROOM_S = 2.0
_PROOF_OF_ROOM_S = 30.0  # longer than any gate stays open after a sound


class GateDetector:
    def __init__(self) -> None:
        self.is_gated = False
        self._heard_room_noise = False
        self._stream_s = self._silent_s = self._room_noise_s = 0.0
        self._opening_s: float | None = None  # how long the sound after a silence has lasted
        self._loud_s = 0.0  # of it

    @property
    def is_possible(self) -> bool:
        """Whether silence may be a gate's: one was seen, or nothing speaks against one."""
        return self.is_gated or not self._heard_room_noise

    @property
    def is_overdue(self) -> bool:
        """Whether the silence has lasted too long to be a quiet room's."""
        return self._silent_s > MAX_SILENCE_S

    def start_stream(self) -> None:
        self._stream_s, self._opening_s = 0.0, None

    def hear_silence(self, seconds: float) -> Reason | None:
        """Return what the silence before has proved to be, if this shows it."""
        closed = self._opening_s is not None and self._loud_s >= _MIN_SOUND_S
        self._opening_s, self._loud_s, self._room_noise_s = None, 0.0, 0.0
        self._stream_s += seconds
        self._silent_s = seconds + (0 if closed else self._silent_s)
        self.is_gated = closed or (self.is_gated and not self.is_overdue)
        if closed:
            return "listening"
        return "microphone_dead" if self.is_overdue else None

    def hear_sound(self, raw: Samples, span: float, seconds: float, *, after_silence: bool) -> Reason | None:
        """Return what the silence before has proved to be, if this shows it."""
        if after_silence and self._stream_s >= _SETTLING_S:
            self._opening_s = 0.0
        self._stream_s += seconds
        if self._opening_s is not None:
            self._loud_s += seconds * float(np.mean(np.abs(raw - raw.mean()) > _SOUND_LEVEL))
            self._opening_s += seconds
            if self._opening_s > _MAX_OPENING_S:
                self._opening_s, self._silent_s = None, 0.0
                return "listening" if self.is_gated else "microphone_dead"
        self._room_noise_s = self._room_noise_s + seconds if span < _ROOM_NOISE_SPAN else 0
        self._heard_room_noise |= self._room_noise_s >= _HINT_OF_ROOM_S
        if self._room_noise_s < _PROOF_OF_ROOM_S:
            return None
        self.is_gated, self._opening_s, self._silent_s = False, None, 0.0
        return "microphone_dead"


class SilentTime:
    """Silence that is in the ledger under its likeliest reason, until later sound shows the true one."""

    def __init__(self) -> None:
        self._booked, self._clock_trusted = Tally(), False

    def add(
        self, now: Now, seconds: float, reason: Reason, microphone: str, detector: str, *, ago_s: float
    ) -> None:
        if now.trusted != self._clock_trusted:  # the store may move the hours of a wrong clock
            self._booked, self._clock_trusted = Tally(), now.trusted
        self._booked.add_time(
            now.wall - ago_s, seconds, reason, microphone, detector, clock_trusted=now.trusted
        )

    def settle(self, reason: Reason) -> list[Coverage]:
        """Return the rows that correct the ledger."""
        wrong = [row for row in self._booked.records.values() if row.reason != reason]
        self._booked.records.clear()
        taken_back = [replace(row, seconds=-row.seconds) for row in wrong]
        return taken_back + [replace(row, reason=reason) for row in wrong]
