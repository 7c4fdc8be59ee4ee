"""The review queue. A flag keeps its id, and once closed it comes back only on new evidence."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, Literal, get_args

from msgspec import Struct
from sqlalchemy import Connection, Row, select, update

from laughline.data.errors import InputError
from laughline.data.flags import CLINICAL_KINDS, KINDS, STANDING_KINDS, Flag
from laughline.data.patients import MAX_TEXT
from laughline.data.period import today
from laughline.data.wording import day_name
from laughline_clinic.db import audit, schema
from laughline_clinic.db.bulk import among, put_many
from laughline_clinic.db.schema import flags
from laughline_clinic.db.staleness import flag_id
from laughline_clinic.review.flagging import Judgement

ReviewState = Literal["open", "acknowledged", "snoozed", "closed"]
ACTIONS: dict[str, ReviewState] = {
    "acknowledge": "acknowledged",
    "snooze": "snoozed",
    "close": "closed",
    "reopen": "open",
}
STATES = get_args(ReviewState)
MAX_SNOOZE_DAYS = 90
_NOTED = "wrote on"


class Queued(Struct, frozen=True):
    id: str
    patient: str | None
    device: str
    kind: str
    onset: str
    reason: str
    person: str | None  # a pseudonym, where the flag is of someone who is no patient
    clinical: bool
    state: ReviewState
    snoozed_until: str | None
    active: bool  # False once its cause is no longer seen


def save_flags(connection: Connection, judgements: Mapping[str, Judgement], day: date) -> None:
    """Bring the stored flags of each owner, a device or a patient, up to date with its judgement."""
    stored: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for row in connection.execute(
        select(flags).where(among(connection, flags.c.owner, judgements.keys()))
    ).mappings():
        stored[row["owner"]][row["id"]] = dict(row)
    rows: dict[str, dict[str, Any]] = {}
    for owner, judgement in judgements.items():
        # What a stick or a backlog brings later is newer than the data, though older than today.
        last_seen = str(min(day, judgement.overview.last_word) if judgement.overview else day)
        rows |= {key: row | {"active": False} for key, row in stored[owner].items() if row["active"]}
        for flag, patient, device in judgement.flags:
            key = flag_id(owner, flag.kind, flag.subject, flag.series)
            review = stored[owner].get(key)
            if review is None or _is_new_episode(review, flag):
                review = {"onset": str(flag.onset), "state": "open", "snoozed_until": None}
            found = {"id": key, "owner": owner, "patient": patient, "device": device, "kind": flag.kind}
            found |= {"subject": flag.subject, "series": flag.series, "reason": flag.reason}
            rows[key] = (
                review
                | found
                | {"last_seen": last_seen, "active": True, "stands": flag.kind in STANDING_KINDS}
            )
    put_many(connection, flags, list(rows.values()))


def _is_new_episode(stored: dict[str, Any], flag: Flag) -> bool:
    """Whether a flag began after the stored one. An onset may drift for as long as its cause lasts."""
    known_until = max(stored["onset"], stored["last_seen"]) if stored["active"] else stored["onset"]
    return bool(str(flag.onset) > known_until)


def queue(connection: Connection, day: date, *, everything: bool = False, **about: str) -> list[Queued]:
    """Return what needs review, the most urgent first. `everything` adds what has been reviewed."""
    listed = []
    for row in connection.execute(select(flags).filter_by(**about).where(flags.c.active | flags.c.stands)):
        is_due = row.state == "snoozed" and row.snoozed_until <= str(day)
        state: ReviewState = "open" if is_due else row.state
        until = None if is_due else row.snoozed_until
        if everything or state == "open":
            person = row.subject if row.subject != row.patient else None
            fields = row.id, row.patient or None, row.device, row.kind, row.onset, row.reason, person or None
            listed.append(Queued(*fields, row.kind in CLINICAL_KINDS, state, until, row.active))
    order = {kind: i for i, kind in enumerate(KINDS)}
    return sorted(listed, key=lambda flag: (order[flag.kind], flag.onset, flag.patient or "", flag.id))


def review(
    connection: Connection,
    who: str,
    key: str,
    action: str,
    note: str = "",
    *,
    days: int = 7,
    seen: int | None = None,
) -> str:
    """Review a flag, and say what was done. `action` is a key of ACTIONS, and `days` the length of a snooze.

    `seen` is the flag's latest entry in the log that the reviewer saw. If a colleague has added one since,
    theirs stands, and only the note is kept.
    """
    if (flag := connection.execute(select(flags).filter_by(id=key)).first()) is None:
        raise InputError(f"there is no flag {key!r}; `laughline clinic flags --all` lists them")
    if len(note) > MAX_TEXT or "\0" in note:
        raise InputError(f"a note is text of at most {MAX_TEXT:,} characters")
    about = {"patient": flag.patient or None, "device": flag.device, "flag": key}
    unseen = [row for row in audit.about_flags(connection, [key]) if seen is not None and row.id > seen]
    if newer := [row for row in unseen if row.who != who and row.action != _NOTED]:
        if note.strip():
            audit.record(connection, who, _NOTED, **about, detail=note.strip())
        kept = "Your note is kept beside theirs" if note.strip() else "Review it again if you disagree"
        return (
            f"{newer[-1].who} {newer[-1].action} this flag while you had it open, so it stays "
            f"{flag.state}. {kept}."
        )
    state = ACTIONS[action]
    until = today() + timedelta(days) if state == "snoozed" else None
    connection.execute(
        update(flags).filter_by(id=key).values(state=state, snoozed_until=until and str(until))
    )
    detail = (f"Until {day_name(until)}. {note}" if until else note).strip()
    audit.record(connection, who, "reopened" if state == "open" else state, **about, detail=detail)
    return f"The flag is now {state}."


def past_notes(connection: Connection, patient: str) -> list[Row[Any]]:
    """Return every note on a patient's flags, the latest first, each with its flag's `kind`."""
    entries = schema.audit
    query = select(entries, flags.c.kind).join(flags, flags.c.id == entries.c.flag)
    theirs = query.where(entries.c.patient == patient, entries.c.detail != "")
    return list(connection.execute(theirs.order_by(entries.c.id.desc())))


def by_whom(queued: list[Queued]) -> list[list[Queued]]:
    """Group flags by their patient, or else by their person or device. The most urgent group comes first."""
    groups = defaultdict(list)
    for flag in queued:
        groups[flag.patient if flag.clinical and flag.patient else (flag.device, flag.person)].append(flag)
    return list(groups.values())
