"""What the device is doing and what it has heard, from the listener and the store together."""

import time
from collections import Counter
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from laughline.analysis.scores import ambient_scores
from laughline.analysis.totals import laugh_rate
from laughline.data.errors import LaughlineError
from laughline.data.messages import MOVED_CARD
from laughline.data.records import DailyStats, Reason, Replay
from laughline.data.scores import NO_LAUGH_MODEL, ModelEvidence
from laughline.data.sounds import SCORE
from laughline.device.clock import Clock
from laughline.device.listener.control import NotRunningError, ask
from laughline.device.listener.lock import is_held
from laughline.device.listener.mute import Mute, read_mute
from laughline.device.store.aggregates import device
from laughline.device.store.database import StoreError, read_store, set_aside_copies
from laughline.device.store.machine import is_moved
from laughline.device.store.tables import select
from laughline.host.settings import Settings
from laughline.models.registry import model_directory

State = Literal["starting", "listening", "muted", "deaf", "not_running"]

_STATES: dict[str, State] = {
    "starting": "starting",
    "listening": "listening",
    "guided_check": "listening",
    "muted": "muted",
    "quiet_hours": "muted",
    "ambient_off": "muted",
    "not_running": "not_running",
}


class Live(Struct, frozen=True, kw_only=True):
    """The listener's own account of itself."""

    reason: Reason | Literal["starting"] = "not_running"
    detail: str = ""
    microphone: str | None = None
    floor_db: float | None = None
    mute: Mute | None = None
    clock_trusted: bool = False
    downtime_seconds: float | None = None
    screening_model: str | None = None
    problems: list[str] = []
    unsaved_laughs: int = 0
    unsaved_seconds: float = 0
    is_checking: bool = False  # a guided check is under way

    @property
    def state(self) -> State:
        return _STATES.get(self.reason, "deaf")


class Replayed(Struct, frozen=True):
    files: int = 0
    seconds: float = 0
    laughs: int = 0


class StatusScores(Struct, frozen=True):
    """One model's scores from one microphone. The mean is None with too few laughs."""

    model: str
    source: str
    microphone: str
    n: int
    mean: float | None
    interval: tuple[float, float] | None
    warnings: list[str]
    person: str | None  # a pseudonym, or None for the room


class Status(Struct, kw_only=True):
    state: State
    laughs: int = 0  # heard and replayed
    heard_laughs: int = 0
    listening_seconds: float = 0  # the microphone's alone
    laughs_per_hour: float | None = None
    coverage_seconds: dict[str, float] = {}
    overruns: int = 0
    replayed: Replayed = Replayed()
    scores: list[StatusScores] = []
    no_score_reason: str | None = None
    problems: list[str] = []
    listener: Live


def live(settings: Settings, command: str = "state", **arguments: Any) -> Live:
    """Send the listener a command, and return its state afterwards, which may be that it is not running."""
    try:
        return msgspec.convert(ask(settings.state_path, command, **arguments), Live)
    except NotRunningError:
        now, mute = Clock(always_trusted=settings.trust_clock).now(), read_mute(settings.state_path)
        return Live(mute=mute and mute.at(now), clock_trusted=now.trusted)


def after_writing(settings: Settings) -> Live:
    """Have the listener store its counts, and return its state, even if it is too busy to answer."""
    try:
        listener = live(settings, "write", timeout_s=5)
    except LaughlineError as error:
        if not isinstance(error.__cause__, TimeoutError):
            raise
        return Live(reason="overrun", detail=str(error))
    if listener.state == "not_running" and is_held(settings.state_path):
        why = "a listener is running but does not answer: it is starting, replaying, or on a read-only disk"
        return msgspec.structs.replace(listener, reason="starting", problems=[why])
    return listener


def read_status(settings: Settings) -> Status:
    state_dir, listener = settings.state_path, after_writing(settings)
    status = Status(state=listener.state, listener=listener, problems=list(listener.problems))
    status.problems += [f"a damaged database was set aside in {path}" for path in set_aside_copies(state_dir)]
    try:
        _add_totals(status, state_dir)
    except StoreError as error:
        if listener.state == "not_running":
            raise
        status.problems.append(f"the stored totals cannot be read: {error}")
    status.heard_laughs += listener.unsaved_laughs
    status.listening_seconds = round(status.listening_seconds + listener.unsaved_seconds, 1)
    status.laughs = status.heard_laughs + status.replayed.laughs
    status.laughs_per_hour = laugh_rate(status.heard_laughs, status.listening_seconds)
    if not (status.scores or listener.screening_model or model_directory("laugh", state_dir)):
        status.no_score_reason = NO_LAUGH_MODEL
    return status


def _add_totals(status: Status, state_dir: Path) -> None:
    with read_store(state_dir) as connection:
        seconds: Counter[str] = Counter()
        query = "SELECT reason, sum(seconds), sum(laughs), sum(overruns) FROM hours GROUP BY reason"
        for reason, total_s, laughs, overruns in connection.execute(query):
            seconds[reason] = total_s
            status.heard_laughs += laughs
            status.overruns += overruns
        query = "SELECT total(n) FROM events WHERE kind = 'laugh'"  # the residents' own
        status.heard_laughs += int(connection.execute(query).fetchone()[0])
        identity, replays = device(connection), select(connection, Replay)
        status.scores = _scores(
            select(connection, DailyStats, "measure = ? AND kind = 'laugh'", SCORE.name),
            select(connection, ModelEvidence),
        )
    if is_moved(identity, state_dir):
        status.problems.append(MOVED_CARD)
    status.listening_seconds, first_heard = seconds["listening"], identity.first_heard
    status.coverage_seconds = {reason: round(total, 1) for reason, total in seconds.items()}
    if first_heard is not None and status.listener.clock_trusted:
        status.coverage_seconds["not_running"] = round(max(0, time.time() - first_heard - seconds.total()), 1)
    status.replayed = Replayed(
        sum(row.files for row in replays),
        sum(row.seconds for row in replays),
        sum(row.laughs for row in replays),
    )


def _scores(days: list[DailyStats], models: list[ModelEvidence]) -> list[StatusScores]:
    warnings = {model.id: model.warnings for model in models}
    return [
        StatusScores(
            *(pool.model, pool.source, pool.microphone, scores.n, scores.mean, scores.interval),
            *(warnings.get(pool.model, []), pool.subject or None),
        )
        for pool, scores in ambient_scores(days).items()
    ]
