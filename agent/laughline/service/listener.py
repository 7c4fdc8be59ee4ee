"""One turn of the listening loop: decide whether to listen, hear what came, and account for the time."""

from datetime import datetime

from laughline.audio.microphone import Microphone, Reading
from laughline.service.checks import GuidedChecks
from laughline.service.clock import Clock, Now
from laughline.service.ear import Ear, Laugh
from laughline.service.health import LISTENING, SIGNAL_CONDITIONS, Condition, SignalHealth
from laughline.service.logs import log
from laughline.service.mute import MuteSwitch
from laughline.service.writer import LAST_CHANCE_WAIT_S, Writer
from laughline.settings import Settings
from laughline.store.records import Reason

STARTING = Condition("not_running", "the microphone is being opened")
_MUTED = Condition("muted", "")
_QUIET_HOURS = Condition("quiet_hours", "")
_AMBIENT_OFF = Condition("ambient_off", "")
_STALLED = Condition(
    "microphone_dead", "the microphone delivers no sound; check its plug and the sound server"
)

_STALL_S = 3.0  # without a sample for this long, the stream is dead
_JITTER_S = 1.5  # audio may lag the clock this much and be merely late
_DRIFT = 0.01  # a converter's own clock may run this much slow
_REOPEN_DEAD_S = 60.0  # a fresh stream sometimes revives a converter that has stuck
_FOLLOW_INSTALLS_S = 5.0
_IDLE_S, _CHECK_S, _MARGIN_S = 1.0, 0.08, 0.02


class Listener:
    def __init__(self, settings: Settings, ear: Ear, microphone: Microphone, clock: Clock) -> None:
        self.settings, self.ear, self.microphone, self.clock = settings, ear, microphone, clock
        self.writer = Writer(settings)
        self.mute = MuteSwitch(settings.state_path)
        self.checks = GuidedChecks(settings, ear, microphone, clock)
        self.condition = STARTING
        self._zone = settings.zone
        self._health = SignalHealth()
        self._last_heard = self.writer.last_heard()
        self._started = self._booked = self._turned = self._alive = self._next_follow = clock.now().steady

    def turn(self) -> float:
        """Do what is due, and return how long the loop may sleep."""
        now = self.clock.now()
        if self.microphone.is_wanted:
            self._hear(self.microphone.read(), now)
        else:
            self._book(now, self.condition.reason)
        self._turned = now.steady
        self._obey(self._pause(now), now)
        self.checks.turn(now)
        self.writer.write_if_due(now)
        if now.steady >= self._next_follow:
            self.ear.follow_installs()
            self._next_follow = now.steady + _FOLLOW_INSTALLS_S
        if self.checks.is_active or self.condition == STARTING:
            return _CHECK_S
        return min(_IDLE_S, self.ear.detector.seconds_wanted + _MARGIN_S)

    def stop(self) -> None:
        self.turn()
        now = self.clock.now()
        self._end_stream(now, "not_running")
        self._book(now, self.condition.reason)
        self.writer.write(now, wait_s=LAST_CHANCE_WAIT_S)
        self.writer.close()

    def erase(self) -> None:
        self.checks.interrupt("erased")
        self.ear.detector.reset()
        self._last_heard = None
        self.writer.erase()

    def downtime_seconds(self, now: Now) -> float | None:
        """How long the listener was off before this run. It is unknown until the clock is trusted."""
        if self._last_heard is None or not now.trusted:
            return None
        return max(0.0, now.wall - (now.steady - self._started) - self._last_heard)

    def _pause(self, now: Now) -> Condition | None:
        """Return why the microphone must be closed. A person may still ask for a check in quiet hours."""
        if self.mute.get(now) is not None:
            return _MUTED
        if self.checks.is_active:
            return None
        if self.settings.kiosk.walk_up:
            return _AMBIENT_OFF
        return _QUIET_HOURS if self.settings.is_quiet(now.wall) else None

    def _obey(self, pause: Condition | None, now: Now) -> None:
        if pause is not None:
            if self.microphone.is_wanted:
                self.microphone.want(False)
                self._end_stream(now, pause.reason)
            self._become(pause)
        elif not self.microphone.is_wanted:
            self.microphone.want(True)
            self.condition, self._health, self._alive = STARTING, SignalHealth(), now.steady

    def _hear(self, reading: Reading, now: Now) -> None:
        # If this process did not run, the device is not at fault.
        was_held_up = now.steady - self._turned > _STALL_S
        if not (reading.seconds or reading.gap_follows or was_held_up):
            self._wait_for_sound(now)
            return
        if reading.seconds and not (self._is_receiving or was_held_up or reading.gap_follows):
            self._book(now, self.condition.reason, keep_s=min(reading.seconds, now.steady - self._booked))
        # Time with no audio stays out of the ledger until it proves to be lateness or loss.
        unheard_s = max(0.0, now.steady - self._booked - reading.seconds * (1 + _DRIFT))
        if reading.seconds and (unheard_s <= _JITTER_S or reading.gap_follows):
            self._use(reading, now, unheard_s)
        else:  # audio is missing from some unknown place, so none of this reading is used
            self._end_stream(now, "overrun")
            self._book(now, "overrun")

    @property
    def _is_receiving(self) -> bool:
        return self.condition in SIGNAL_CONDITIONS

    def _use(self, reading: Reading, now: Now, unheard_s: float) -> None:
        self._become(self._health.update(reading.raw, reading.seconds, self.ear.detector.floor_db))
        if self.checks.is_active or self.settings.kiosk.walk_up:  # which never listens to the room
            self._count(self.ear.flush(), now)
            self.checks.hear(reading.samples, self.condition)
            self._book(now, "guided_check", keep_s=unheard_s)
        else:
            self._book(now, self.condition.reason, keep_s=unheard_s)
            self._count(self.ear.push(reading.samples), now)
        if reading.gap_follows:
            self._end_stream(now, "overrun")
            self._book(now, "overrun")
        if self.condition.reason != "microphone_dead":
            self._alive = now.steady
        elif now.steady - self._alive > _REOPEN_DEAD_S:
            self._reopen(now)

    def _wait_for_sound(self, now: Now) -> None:
        if self.microphone.fault is not None:
            self._become(Condition("microphone_dead", str(self.microphone.fault)))
        elif self._is_receiving or self.condition == STARTING:
            if now.steady - self._booked < _STALL_S:
                return  # the audio may only be late
            self._reopen(now)
            self._become(_STALLED)
        elif not self.microphone.is_open:
            self._alive = now.steady
        elif now.steady - self._alive > _STALL_S:
            self._reopen(now)
        self.checks.interrupt("microphone_dead")
        self._book(now, "microphone_dead")

    def _reopen(self, now: Now) -> None:
        self._end_stream(now, "microphone_dead")
        self.microphone.reopen()
        self._alive = now.steady

    def _end_stream(self, now: Now, why: Reason) -> None:
        """No episode spans a gap."""
        self._count(self.ear.flush(), now)
        self.checks.interrupt(why)

    def _book(self, now: Now, reason: Reason, *, keep_s: float = 0.0) -> None:
        """Put all time that is not yet in the ledger under one reason, but for the last `keep_s`."""
        seconds, self._booked = now.steady - keep_s - self._booked, now.steady - keep_s
        if reason != "not_running":
            names = self.microphone.name, self.ear.detector.model.id
            counts = self.writer.tally.add_time(
                now.wall - keep_s, seconds, reason, *names, clock_trusted=now.trusted
            )
            counts.overruns += reason == "overrun"

    def _count(self, laughs: list[Laugh], now: Now) -> None:
        if not laughs or self.condition != LISTENING:  # rates are per hour of listening
            return
        tally, name = self.writer.tally, self.microphone.name
        counts = tally.add_time(
            now.wall, 0, "listening", name, self.ear.detector.model.id, clock_trusted=now.trusted
        )
        counts.laughs += len(laughs)
        day = datetime.fromtimestamp(now.wall, self._zone).date().isoformat()
        self.ear.fold(laughs, tally, day=day, source="microphone", microphone=name)

    def _become(self, condition: Condition) -> None:
        if condition == self.condition:
            return
        self.condition = condition
        if condition == LISTENING:
            log.info("listening to %r", self.microphone.name)
        elif condition.detail:
            log.warning("not hearing: %s", condition.detail)
        else:
            log.info("microphone closed: %s", condition.reason.replace("_", " "))
