"""One tick of the listening loop: decide whether to listen, hear what came, and account for the time."""

import numpy as np

from laughline.audio import Samples
from laughline.audio.microphone import LONG_BLOCK_S, QUICK_BLOCK_S, Microphone, Reading
from laughline.data.records import Reason
from laughline.data.scores import Observation
from laughline.device.checks.guide import GuidedChecks
from laughline.device.clock import Clock, Now
from laughline.device.listener.ambient import read_ambient
from laughline.device.listener.bookkeeper import Bookkeeper
from laughline.device.listener.gate import SilentTime
from laughline.device.listener.health import LISTENING, SIGNAL_CONDITIONS, Condition, SignalHealth
from laughline.device.listener.level_monitor import LevelMonitor
from laughline.device.listener.mute import MuteSwitch
from laughline.device.listener.writer import LAST_CHANCE_WAIT_S, Writer
from laughline.device.store.rollouts import in_force
from laughline.host.logs import log
from laughline.host.settings import Settings
from laughline.pipeline import Pipeline

STARTING = Condition("not_running", "the microphone is being opened")
_MUTED = Condition("muted", "")
_QUIET_HOURS = Condition("quiet_hours", "")
_AMBIENT_OFF = Condition("ambient_off", "")
_STALLED = Condition(
    "microphone_dead", "the microphone delivers no sound; check its plug and the sound server"
)

_IDLE_S = 4.0  # between ticks, while nobody waits on a screen
_CLOSED_S = 1.0  # while the microphone is closed, so that it opens on time
_STALL_S = _IDLE_S + 2  # without a sample for this long, the stream is dead
_LATE_TICK_S = _IDLE_S + 0.5
_OPENING_S = 10.0  # a busy Pi may take this long to open one
_JITTER_S = 1.5 + LONG_BLOCK_S  # audio may lag the clock this much and be merely late
_DRIFT = 0.01  # a converter's own clock may run this much slow
_REOPEN_DEAD_S = 60.0  # a fresh stream sometimes revives a converter that has stuck
_JUDGED_S = 1.0  # short enough to find a noise gate's pauses
_FOLLOW_INSTALLS_S = 5.0


class Listener:
    def __init__(self, settings: Settings, pipeline: Pipeline, microphone: Microphone, clock: Clock) -> None:
        self.settings, self.pipeline, self.microphone, self.clock = settings, pipeline, microphone, clock
        self._in_force = in_force(settings)
        self.writer = Writer(settings)
        self.mute = MuteSwitch(settings.state_path)
        self.checks = GuidedChecks(settings, pipeline, microphone, clock)
        self.condition = STARTING
        self._is_checks_only = True  # until the first tick has read the household's answer
        self.monitor = LevelMonitor(pipeline, lambda: clock.now().steady)
        self._bookkeeper = Bookkeeper(settings, self.writer, pipeline)
        self.health, self._silent_time, self._heard_name = SignalHealth(), SilentTime(), microphone.name
        self._last_heard = self.writer.last_heard()
        self._started_at = clock.now().steady  # the four below are times of the steady clock too
        self._booked_until = self._started_at  # in the coverage ledger
        self._last_sound_at = self._started_at  # or when the microphone was last opened
        self._last_tick_at = self._next_follow = self._started_at

    @property
    def reason_for_checks(self) -> Reason:
        return "listening" if self._is_receiving and self.health.may_be_gated else self.condition.reason

    def tick(self) -> float:
        """Do what is due, and return how long the loop may sleep."""
        reading = self.microphone.read() if self.microphone.is_wanted else None
        now = self.clock.now()  # after the read, so that no audio is newer than the time
        self._is_checks_only = self.settings.kiosk.walk_up or read_ambient(self.settings.state_path) is False
        if reading is not None:
            self._hear(reading, now)
        else:
            self._record_coverage(now, self.condition.reason)
        self._last_tick_at = now.steady
        is_awaited = self.checks.is_active or self.monitor.is_watched
        self.microphone.set_block(QUICK_BLOCK_S if is_awaited else LONG_BLOCK_S)
        self._apply_pause(self._pause(now), now)
        self.checks.tick(now)
        self.writer.write_if_due(now)
        if now.steady >= self._next_follow:
            self.pipeline.follow_installs()
            self.pipeline.recognise(self.writer.voice_prints())
            self._in_force = in_force(self.settings)
            self._next_follow = now.steady + _FOLLOW_INSTALLS_S
        if is_awaited or self.condition == STARTING:
            return QUICK_BLOCK_S
        period_s = _IDLE_S if self.microphone.is_wanted else _CLOSED_S
        return max(QUICK_BLOCK_S, period_s - now.wall % period_s)  # so that quiet hours begin on the minute

    def stop(self) -> None:
        self.tick()
        now = self.clock.now()
        self._end_stream(now, "not_running")
        self._record_coverage(now, self.condition.reason)
        self.writer.write(now, wait_s=LAST_CHANCE_WAIT_S)
        self.writer.close()

    def erase(self) -> None:
        self.checks.interrupt("erased")
        self.pipeline.reset()
        self.pipeline.recognise([])
        self._last_heard, self._silent_time = None, SilentTime()
        self.writer.erase()

    def downtime_seconds(self, now: Now) -> float | None:
        """Return how long the listener was off before this run, or None until the clock is trusted."""
        if self._last_heard is None or not now.trusted:
            return None
        return max(0.0, now.wall - (now.steady - self._started_at) - self._last_heard)

    def _pause(self, now: Now) -> Condition | None:
        """Return why the microphone must be closed. A person may still ask for a check in quiet hours."""
        if self.mute.get(now) is not None:
            return _MUTED
        if self.checks.is_active:
            return None
        is_quiet = self._in_force.is_quiet(now.wall)
        if self._is_checks_only:
            return None if self._is_microphone_lost and not is_quiet else _AMBIENT_OFF
        return _QUIET_HOURS if is_quiet else None

    @property
    def _is_microphone_lost(self) -> bool:
        """Whether it is dead or missing. It is then kept open until its first sound, which is unused."""
        return self.reason_for_checks == "microphone_dead" or self.microphone.fault is not None

    def _apply_pause(self, pause: Condition | None, now: Now) -> None:
        if pause is not None:
            if self.microphone.is_wanted:
                self.microphone.want(False)
                self._end_stream(now, pause.reason)
            self._set_state(pause)
        elif not self.microphone.is_wanted:
            fault = self.microphone.fault if self._is_checks_only and not self.checks.is_active else None
            self.microphone.want(True)
            self.health.resume()
            self.condition, self._last_sound_at = STARTING, now.steady
            if fault is not None:
                self._set_state(Condition("microphone_dead", str(fault)))

    def _hear(self, reading: Reading, now: Now) -> None:
        # If this process did not run, the device is not at fault.
        was_held_up = now.steady - self._last_tick_at > _STALL_S
        if not (reading.seconds or reading.gap_follows or was_held_up):
            self._wait_for_sound(now)
            return
        if reading.is_first:
            self._start_stream(now)
        sound_begins = reading.is_first or not self._is_receiving
        if sound_begins and not (was_held_up or reading.gap_follows):
            before = STARTING if self._is_receiving else self.condition
            heard_s = min(reading.seconds, now.steady - self._booked_until)
            self._record_coverage(now, before.reason, keep_s=heard_s)
        # Time with no audio stays out of the ledger until it proves to be lateness or loss.
        unheard_s = max(0.0, now.steady - self._booked_until - reading.seconds * (1 + _DRIFT))
        if reading.seconds and (unheard_s <= _JITTER_S or reading.gap_follows):
            self._use(reading, now, unheard_s)
        else:  # audio is missing from some unknown place, so none of this reading is used
            self._end_stream(now, "overrun")
            self._record_coverage(now, "overrun")

    def _start_stream(self, now: Now) -> None:
        self._count(self.pipeline.flush(), now)
        if self.microphone.name != self._heard_name:
            if self._is_receiving:  # a check's takes must all come from one microphone
                self.checks.interrupt("lost")
            self.health, self._silent_time = SignalHealth(), SilentTime()
            self._heard_name = self.microphone.name
        self.health.gate.start_stream()

    @property
    def _is_receiving(self) -> bool:
        return self.condition in SIGNAL_CONDITIONS

    def _use(self, reading: Reading, now: Now, unheard_s: float) -> None:
        for_check = self.checks.is_active or self._is_checks_only
        heard = self.pipeline.flush() if for_check else self.pipeline.push(reading.samples)
        count = max(1, round(reading.seconds / _JUDGED_S))
        for index, raw in enumerate(np.array_split(reading.raw, count), 1):
            later_s = min(unheard_s + reading.seconds * (1 - index / count), now.steady - self._booked_until)
            self._judge(raw, reading.seconds / count, now, later_s, for_check=for_check)
        self._count(heard, now._replace(wall=now.wall - unheard_s - reading.seconds / 2))
        if for_check:
            self.checks.hear(reading.samples, self.reason_for_checks)
        else:
            self.monitor.hear(reading.samples)
        if reading.gap_follows:
            self._end_stream(now, "overrun")
            self._record_coverage(now, "overrun")
        if self.condition.reason != "microphone_dead" or self.checks.is_active:
            self._last_sound_at = now.steady
        elif now.steady - self._last_sound_at > _REOPEN_DEAD_S:
            self._reopen(now)

    def _judge(self, raw: Samples, seconds: float, now: Now, later_s: float, *, for_check: bool) -> None:
        """Judge the signal's health in a stretch that ended `later_s` ago, and book its time."""
        self._set_state(self.health.update(raw, seconds, self.pipeline.detector.floor_db))
        if self.health.silence_was is not None:
            self._bookkeeper.correct(self._silent_time.settle(self.health.silence_was))
        if self.health.is_undecided and not for_check:
            names = self.condition.reason, self.microphone.name, self.pipeline.series_name()
            self._silent_time.add(now, now.steady - later_s - self._booked_until, *names, ago_s=later_s)
        is_lost = self.condition.reason == "microphone_dead" and not self.checks.is_active
        reason = "guided_check" if for_check and not is_lost else self.condition.reason
        self._record_coverage(now, reason, keep_s=later_s)

    def _wait_for_sound(self, now: Now) -> None:
        if self.microphone.fault is not None:
            self._set_state(Condition("microphone_dead", str(self.microphone.fault)))
        elif self._is_receiving or self.condition == STARTING:
            if now.steady - self._booked_until < (_STALL_S if self.microphone.is_flowing else _OPENING_S):
                return  # the audio may only be late
            if now.steady - self._last_tick_at > _LATE_TICK_S:
                return  # the audio's thread was held up too, and may not have run yet
            self._reopen(now)
            self._set_state(_STALLED)
        elif not self.microphone.is_open:
            self._last_sound_at = now.steady
        elif now.steady - self._last_sound_at > _STALL_S:
            self._reopen(now)
        self.checks.interrupt("microphone_dead")
        self._record_coverage(now, "microphone_dead")

    def _reopen(self, now: Now) -> None:
        self._end_stream(now, "microphone_dead")
        self.microphone.reopen()
        self._last_sound_at = now.steady

    def _end_stream(self, now: Now, why: Reason) -> None:
        """Finish the episode under way, since none may span a gap, and tell the check."""
        self._count(self.pipeline.flush(), now)
        self.checks.interrupt(why)

    def _record_coverage(self, now: Now, reason: Reason, *, keep_s: float = 0.0) -> None:
        """Put all time that is not yet in the ledger under one reason, but for the last `keep_s`."""
        seconds, self._booked_until = now.steady - keep_s - self._booked_until, now.steady - keep_s
        if reason != "not_running":
            self._bookkeeper.add_time(now, seconds, reason, self.microphone.name, ago_s=keep_s)

    def _count(self, observations: list[Observation], now: Now) -> None:
        if observations and self.condition == LISTENING:  # rates are per hour of listening
            self._bookkeeper.add_events(now, observations, self._heard_name)

    def _set_state(self, condition: Condition) -> None:
        if condition == self.condition:
            return
        self.condition = condition
        if condition == LISTENING:
            log.info("listening to %r", self.microphone.name)
        elif condition.detail:
            log.warning("not hearing: %s", condition.detail)
        else:
            log.info("microphone closed: %s", condition.reason.replace("_", " "))
