"""What the home screen says: the state of the microphone, and what needs the household's attention."""

import time
from contextlib import suppress
from typing import NamedTuple

import msgspec

from laughline.data.errors import LaughlineError
from laughline.data.period import DAY_S
from laughline.device.checks.view import Recollection
from laughline.device.kiosk.context import ANSWER_S, current_settings, local_time, say, say_day, state_dir
from laughline.device.listener.control import ask
from laughline.device.listener.mute import Mute, read_mute
from laughline.device.listener.status import Live, live
from laughline.device.store import consents, receipts
from laughline.device.store.aggregates import device
from laughline.device.store.contact import unreached_seconds
from laughline.device.store.database import read_store
from laughline.device.store.machine import is_moved
from laughline.device.store.people import people

UNREACHED_DAYS = 2
_TONES = {"listening": "listening", "starting": "ready", "ambient_off": "ready"}
_TONES |= {"muted": "muted", "quiet_hours": "muted"}


class Headline(NamedTuple):
    state: str  # names the texts
    detail: str
    is_muted: bool
    notices: list[str]
    is_unreached: bool = False  # the clinic has not answered for days

    @property
    def tone(self) -> str:
        """The name of the colour and the icon."""
        return _TONES.get(self.state, "problem")


def headline() -> Headline:
    try:
        listener, checks = live(current_settings(), timeout_s=ANSWER_S), Recollection()
        if listener.state != "not_running":
            checks = msgspec.convert(ask(state_dir(), "check_recall", timeout_s=ANSWER_S), Recollection)
    except LaughlineError:  # nothing is known of the microphone, so nothing is promised
        return Headline("no_answer", say("state_detail.no_answer"), read_mute(state_dir()) is not None, [])
    state = _state(listener, checks)
    mute = listener.mute
    detail = say(f"state_detail.{state}") if mute is None else _mute_detail(mute, listener.clock_trusted)
    days = _unreached_days()
    return Headline(state, detail, state == "muted", _notices(listener, checks, days), days >= UNREACHED_DAYS)


def _unreached_days() -> int:
    """Count by any clock: one that no time service has set goes on from the time that it last saved."""
    try:
        return int(unreached_seconds(current_settings(), time.time()) // DAY_S)
    except OSError:
        return 0


def _state(listener: Live, checks: Recollection) -> str:
    if listener.mute is not None:  # it holds even while the listener is down
        return "muted"
    if listener.reason == "microphone_dead" and checks.can_hear:  # or else it has a noise gate
        return "silent"
    if listener.problems and listener.reason in ("listening", "ambient_off"):
        return f"{listener.reason}_with_fault"
    return listener.reason


def _mute_detail(mute: Mute, clock_trusted: bool) -> str:
    if mute.until is None or not clock_trusted:
        return say("state_detail.muted" if mute.seconds is None else "mute.no_clock")
    end = local_time(mute.until)
    days = (end.date() - local_time(time.time()).date()).days
    key = {0: "until_today", 1: "until_tomorrow"}.get(max(0, days), "until_day")
    return say(f"mute.{key}", time=f"{end:%H:%M}", day=say_day(mute.until))


def _notices(listener: Live, checks: Recollection, unreached_days: int) -> list[str]:
    settings, notices = current_settings(), []
    if checks.was_cut_short:
        notices.append(say("home.cut_short_kept" if checks.was_kept else "home.cut_short"))
    with suppress(LaughlineError, OSError), read_store(state_dir()) as connection:
        if settings.fleet is not None and is_moved(device(connection), state_dir()):
            notices.append(say("home.moved"))
    if unreached_days >= UNREACHED_DAYS:
        notices.append(
            say("home.unreached_staff" if settings.kiosk.walk_up else "home.unreached", count=unreached_days)
        )
    if settings.kiosk.walk_up:
        return notices
    with suppress(LaughlineError, OSError):  # the mute must stay in reach while the store is not
        if settings.fleet is not None and receipts.has_unconfirmed_withdrawal(state_dir()):
            notices.append(say("home.withdrawal_waits"))
        if listener.clock_trusted and (due := _due(settings.kiosk.check_every_days)):
            notices.append(say("home.due", names=", ".join(due)))
    return notices


def _due(every_days: int) -> list[str]:
    """Return who has had no check for that many days, or none at all since they agreed to them."""
    with read_store(state_dir()) as connection:
        latest = dict(connection.execute("SELECT pseudonym, max(at) FROM checks GROUP BY pseudonym"))
        residents = people(connection) if every_days else []
        residents = [each for each in residents if "checks" in consents.of_person(connection, each.pseudonym)]
    today = local_time(time.time()).date()
    return [
        each.name
        for each in residents
        if each.pseudonym not in latest
        or (today - local_time(latest[each.pseudonym]).date()).days >= every_days
    ]
