"""All that may leave a device. Reports, exports, sync and the clinic see a device through this alone."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct
from msgspec.structs import replace

from laughline.data.consent import Consent
from laughline.data.fields import Count, DeviceName, Moment, Name, WholeMoment
from laughline.data.period import Period, days_between, local_days, zone_named
from laughline.data.records import (
    Abstention,
    Coverage,
    DailyStats,
    EventCount,
    Reason,
    Replay,
    Withdrawal,
    split_detector,
)
from laughline.data.rollouts import Progress
from laughline.data.scores import (
    SHIPPED_SPEECH_MODEL,
    SHIPPED_SPEECH_SCOPE,
    TELEPHONE_MODEL,
    UNVALIDATED,
    CutoffScope,
    ModelEvidence,
)
from laughline.data.speech import KIOSK_TEXT
from laughline.data.study import StudyEvent
from laughline.data.tables import TABLES
from laughline.data.visits import FILES_MICROPHONE, Discard, TaskResult

FORMAT = 3
# Each list of a snapshot, the most urgent first.
LISTS: dict[str, type[Struct]] = {
    TABLES[record].name: record
    for record in (
        Withdrawal,
        Discard,
        Consent,
        ModelEvidence,
        TaskResult,
        Replay,
        DailyStats,
        Abstention,
        EventCount,
        Coverage,
    )
}
# With the list that is filled only on the way to a clinic, and is never read back for a report or an export.
SENT_LISTS: dict[str, type[Struct]] = LISTS | {"study_events": StudyEvent}
LIST_OF = {record: name for name, record in SENT_LISTS.items()}
FaultCode = Annotated[str, Meta(pattern=r"\A[a-z0-9_]{1,40}\Z")]


class Heartbeat(Struct, frozen=True, kw_only=True):
    store: DeviceName  # the id of the device's stay, which `erase` renews
    name: DeviceName | None = None  # what the clinic calls the device
    at: Moment
    clock_trusted: bool
    time_zone: Name
    first_heard: Moment | None
    reason: Reason | Literal["starting"]  # what the listener is doing
    problems: Count = 0  # only their number: their text may hold a path, and a path a name
    faults: Annotated[list[FaultCode], Meta(max_length=32)] = []  # codes, as in data/faults.py
    has_laugh_model: bool
    backlog: Count = 0  # rows that have yet to be sent
    simulated: bool = False
    machine: Name = ""  # a code for the computer, which a copy of its memory card does not share
    adopted_at: WholeMoment = 0  # when its stay was last said to be at home on this computer
    is_moved: bool = False  # its memory card is in another computer than the one that its stay is on
    version: Name = ""  # of Laughline
    models: Annotated[dict[Name, Name], Meta(max_length=32)] = {}  # the id of the one in use, by kind
    rollouts: Progress = Progress()
    check_every_days: Annotated[int, Meta(ge=0, le=366)] = 7  # the home's schedule; with 0, none is ever due

    def is_elsewhere(self, other: "Heartbeat") -> bool:
        """Whether the two are known to come from different computers."""
        return bool(self.machine and other.machine) and self.machine != other.machine


class DeviceSnapshot(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    heartbeat: Heartbeat
    # Only a clinic's register gives these four.
    patient: Name = ""  # whose rows they are
    former_codes: list[Name] = []  # that patient's, before a correction
    is_retraction: bool = False  # it only says what is gone
    first_name: Name = ""  # under which a clinic first filed them. FHIR's identifiers keep it
    withdrawals: list[Withdrawal] = []
    discards: list[Discard] = []
    consents: list[Consent] = []
    models: list[ModelEvidence] = []
    checks: list[TaskResult] = []
    replays: list[Replay] = []
    days: list[DailyStats] = []
    abstentions: list[Abstention] = []
    events: list[EventCount] = []
    hours: list[Coverage] = []
    study_events: list[StudyEvent] = []

    @property
    def zone(self) -> ZoneInfo:
        return zone_named(self.heartbeat.time_zone)

    @property
    def device(self) -> str:
        return self.heartbeat.name or self.heartbeat.store

    def voice_evidence(self, detector: str) -> str:
        """Say how often the voice model that is named in a series' `detector` errs, if one is."""
        named = (model for model in self.models if model.id == split_detector(detector).voice_model)
        return next((str(model.evaluation.get("summary", "")) for model in named), "")

    def rows(self) -> list[Any]:
        return [row for name in SENT_LISTS for row in getattr(self, name)]

    def keeping(self, is_kept: Callable[[Any], bool]) -> "DeviceSnapshot":
        return replace(self, **{name: list(filter(is_kept, getattr(self, name))) for name in SENT_LISTS})

    def within(self, period: Period) -> "DeviceSnapshot":
        """Keep a period's rows. Withdrawals, discards, consents and models belong to every period."""
        return self.between(*period.span(self.zone))

    def between(self, start: int, end: int) -> "DeviceSnapshot":
        """Keep the rows of the checks, hours and days that start from `start` until before `end`."""
        days = days_between(start, end, self.zone)
        return replace(
            self,
            checks=[row for row in self.checks if start <= row.at < end],
            replays=[row for row in self.replays if days.holds(row.day)],
            days=[row for row in self.days if days.holds(row.day)],
            abstentions=[row for row in self.abstentions if days.holds(row.day)],
            events=[row for row in self.events if start <= row.hour < end],
            hours=[row for row in self.hours if start <= row.hour < end],
            study_events=[row for row in self.study_events if start <= row.at < end],
        )

    def of_person(self, *pseudonyms: str) -> "DeviceSnapshot":
        """Leave out all that is anyone else's. The room's rows stay."""
        return self.keeping(lambda row: owner(row) in ("", *pseudonyms))

    def days_with_data(self) -> set[date]:
        times = [row.hour for row in self.hours] + [row.at for row in self.checks]
        return {*local_days(times, self.zone), *(row.day for row in self.replays)}


def owner(row: Struct) -> str | None:
    """Return the pseudonym that a row belongs to: empty if it is the room's, and None if nobody was named."""
    found: str | None = getattr(row, "pseudonym", getattr(row, "subject", ""))
    return found


def gather(heartbeat: Heartbeat, rows: Iterable[Struct]) -> DeviceSnapshot:
    """Return the snapshot that holds these rows."""
    snapshot = DeviceSnapshot(heartbeat=heartbeat)
    for row in rows:
        getattr(snapshot, LIST_OF[type(row)]).append(row)
    return snapshot


def joined(snapshots: Sequence[DeviceSnapshot]) -> DeviceSnapshot:
    """Put together stays that never hold the same second or laugh, such as those of one device."""
    beats = [snapshot.heartbeat for snapshot in snapshots]
    starts = [beat.first_heard for beat in beats if beat.first_heard is not None]
    latest = replace(max(beats, key=lambda beat: beat.at), first_heard=min(starts, default=None))
    lists = {name: [row for snapshot in snapshots for row in getattr(snapshot, name)] for name in LISTS}
    return DeviceSnapshot(heartbeat=latest, **lists)  # type: ignore[arg-type]


def from_format_2(row: Any) -> Any:
    """Name the texts that format 2 left unsaid. A kiosk had one story, and a file's text stays unknown."""
    if isinstance(row, TaskResult) and row.kind.endswith("reading") and row.microphone != FILES_MICROPHONE:
        return replace(row, text=KIOSK_TEXT)
    if isinstance(row, ModelEvidence) and row.name == SHIPPED_SPEECH_MODEL and row.cutoff_scope:
        shipped = CutoffScope("it", "reading"), 0.5  # a site may have replaced it with one of its own
        cutoffs = [
            replace(each, scope=SHIPPED_SPEECH_SCOPE) if (each.scope, each.threshold) == shipped else each
            for each in row.cutoff_scope
        ]
        return replace(row, cutoff_scope=cutoffs)
    return row


def from_format_1(row: Any) -> Any:
    """Give a row what format 1 left unsaid. Databases, messages and files of that format all pass here."""
    if isinstance(row, TaskResult):
        is_combined = (row.model or "").startswith("combined-")
        visit = f"{row.pseudonym}-{row.at}" if row.pseudonym else row.id
        return replace(row, visit=visit, kind=f"{row.kind}_and_vowel" if is_combined else row.kind)
    if isinstance(row, ModelEvidence) and row.name == TELEPHONE_MODEL:
        return replace(row, standing="unvalidated", warnings=[UNVALIDATED, *row.warnings])
    return row
