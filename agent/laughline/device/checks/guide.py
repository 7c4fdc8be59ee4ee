"""Runs one check at a time for the control socket, and stops it when its page or its microphone goes."""

from typing import Any

import msgspec

from laughline.audio import Samples
from laughline.audio.microphone import Microphone
from laughline.data.records import Reason
from laughline.device.checks.saving import find_visitor
from laughline.device.checks.session import CheckSession
from laughline.device.checks.task import Context
from laughline.device.checks.view import (
    Act,
    Cancel,
    CheckRequest,
    Look,
    Recall,
    Recollection,
    Start,
    Stop,
    View,
)
from laughline.device.clock import Clock, Now
from laughline.device.store.rollouts import in_force
from laughline.host.settings import Settings
from laughline.pipeline import Pipeline

ABANDONED_S = 10.0  # an open page asks several times a second
RECALL_S = 300.0  # long enough for a browser that crashed to come back
_FROZEN_S = 2.0  # after this long with no answer, the page has told the person so
_LOOK_EVERY_S = 4.0  # for a closed microphone, while a home screen is on show
_UNHEARD = ("muted", "microphone_dead")


class GuidedChecks:
    def __init__(self, settings: Settings, pipeline: Pipeline, microphone: Microphone, clock: Clock) -> None:
        self._settings, self._pipeline, self._microphone, self._clock = settings, pipeline, microphone, clock
        self._session: CheckSession | None = None
        self._outcome = View(stage="stopped", stop="lost")  # all that stays of the last check
        self._asked = self._ticked = self._next_look = 0.0

    @property
    def is_active(self) -> bool:
        """Whether a check is under way, so that the microphone is open and all audio comes to `hear`."""
        return self._session is not None

    def handle(self, message: dict[str, Any], reason: Reason) -> dict[str, Any]:
        """Answer a control request whose command starts with `check`."""
        request = msgspec.convert(message, CheckRequest)
        answer = self._recall(reason) if isinstance(request, Recall) else self._answer(request, reason)
        return msgspec.structs.asdict(answer)

    def hear(self, samples: Samples, reason: Reason) -> None:
        """Take the next 16 kHz samples."""
        if reason in _UNHEARD:
            self.interrupt(reason)
        if self._session is not None:
            self._session.hear(samples, self._microphone.name)

    def tick(self, now: Now) -> None:
        """Move the check on, and stop it if its page has gone. The loop calls this even with no audio."""
        late_s, self._ticked = now.steady - self._ticked, now.steady
        if self._session is None:
            return
        if late_s > _FROZEN_S:  # the page is not to blame for that time
            self._asked += late_s
            self._session.suspend()
        if now.steady - self._asked > ABANDONED_S:
            self._session.stop("closed")
        self._settle(now)

    def interrupt(self, why: str) -> None:
        """Tell the check why the stream broke. It goes on after an `overrun`, and else it stops."""
        if self._session is None:
            return
        if why == "overrun":
            self._session.skip_gap()
        else:
            self._session.stop(msgspec.convert(why, Stop))
            self._settle(self._clock.now())

    def _recall(self, reason: Reason) -> Recollection:
        steady = self._clock.now().steady
        if reason == "ambient_off" and steady >= self._next_look:
            self._microphone.look()
            self._next_look = steady + _LOOK_EVERY_S
        is_recent = self._session is None and steady - self._asked < RECALL_S
        was_cut_short = is_recent and self._outcome.stop in ("closed", "left")
        was_kept = was_cut_short and bool(self._outcome.saved)
        return Recollection(reason not in _UNHEARD, was_cut_short, was_kept)

    def _answer(self, request: Start | Look | Act | Cancel, reason: Reason) -> View:
        if isinstance(request, Start):
            settings = in_force(self._settings)
            context = Context(find_visitor(settings, request), settings, self._pipeline)
            self.interrupt("lost")
            self._session = CheckSession(context)
        elif self._session is None or self._session.id != request.id:
            return self._outcome if self._outcome.id == request.id else View(stage="stopped", stop="lost")
        elif isinstance(request, Act):
            self._session.act(request.action)
        elif isinstance(request, Cancel):
            self._session.stop(request.why)
        now = self._clock.now()
        self._asked = now.steady
        if reason in _UNHEARD:
            self.interrupt(reason)
        self._settle(now)
        return self._outcome if self._session is None else self._session.view()

    def _settle(self, now: Now) -> None:
        """Store a check that has ended, and then let go of it, and with it of all its audio and features."""
        if self._session is not None:
            self._session.tick(now)
            if self._session.is_over:
                self._outcome, self._session = self._session.view(), None
