"""The clinic's tables. A device's rows keep their own columns, under the store that they came from.

A change here needs a revision in migrations/versions, and a test holds the two together.
"""

from typing import Any, Literal

from msgspec import Struct, inspect
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    UniqueConstraint,
)

from laughline.data.records import Withdrawal
from laughline.data.snapshot import LIST_OF
from laughline.data.study import StudyEvent
from laughline.data.tables import TABLES

FORMAT_VERSION = 3  # also the latest revision's name
metadata = MetaData()
_SQL_TYPES: dict[type, Any] = {inspect.BoolType: Boolean, inspect.IntType: Integer, inspect.FloatType: Double}


def _table(table: str, key: tuple[str, ...], /, **columns: Any) -> Table:
    listed = (Column(name, kind) for name, kind in columns.items())
    return Table(table, metadata, *listed, PrimaryKeyConstraint(*key), sqlite_with_rowid=False)


def _device_table(record: type[Struct]) -> Table:
    """Return the table of a device's record. Dates and JSON are text, as they are on a device."""
    columns: dict[str, Any] = {"store": Integer}
    for field in inspect.type_info(record).fields:  # type: ignore[attr-defined]
        kind = type(getattr(field.type, "types", [field.type])[0])
        columns[field.name] = (
            BigInteger if field.name in ("hour", "at", "rejoined", "ended_at") else _SQL_TYPES.get(kind, Text)
        )
    return _table(LIST_OF[record], ("store", *TABLES[record].key), **columns)


clinic = _table("clinic", ("id",), id=Text, format=Integer)
# A device's database, from its installation or an erasure until the next erasure.
stores = Table(
    "stores",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("device", Text, nullable=False),
    Column("store_id", Text, nullable=False, index=True),
    Column("by_file", Boolean, nullable=False),  # it has never come over the network
    Column("heartbeat", Text, nullable=False),
    Column("confirmed", Boolean),  # by staff, to be this device's whatever else uses its name
    Column("sender", Text, index=True),  # the name that it is sent under, which refiling leaves as it is
    Column("first_name", Text),  # under which it was first filed
    Column("first_contact", Double),
    Column("began_at", Double),  # the earliest time in it, which a wrong clock can make too early
    UniqueConstraint("device", "store_id"),
)
DEVICE_TABLES = {record: _device_table(record) for record in LIST_OF if record is not Withdrawal}
# Reports and exports read these alone.
REPORTED_TABLES = {record: table for record, table in DEVICE_TABLES.items() if record is not StudyEvent}
study_events = DEVICE_TABLES[StudyEvent]
hours, days, checks, events = (metadata.tables[name] for name in ("hours", "days", "checks", "events"))
replays, consents, discards = (metadata.tables[name] for name in ("replays", "consents", "discards"))
ANY_STORE = 0  # of a discard from format 2, which did not say
hours.append_column(Column("stated_at", Double))  # when the device gave these seconds
checks.append_column(Column("received_at", Double))  # which dates one whose clock was not trusted
Index("checks_by_person", checks.c.pseudonym)
Effect = Literal[
    "everywhere",  # the person is erased at the clinic and on the device
    "clinic",  # the device keeps the person
    "none",  # someone withdrew under the same name, and may be another person
]
# `device` is the sender that a withdrawal binds, and `store` the one that held the person.
withdrawals = _table(
    "withdrawals", ("pseudonym", "scope", "device", "by_file"),
    pseudonym=Text, scope=Text, device=Text, by_file=Boolean, at=BigInteger, store=Integer, effect=Text,
)  # fmt: skip
refusals = _table("refusals", ("device", "fault"), device=Text, fault=Text, n=BigInteger, last_at=BigInteger)
# Each device's and patient's overview. It is out of date while `changes` differs from `changes_seen`.
overviews = _table(
    "overviews", ("name",), name=Text, changes=Integer, changes_seen=Integer, at=Double, overview=Text
)

# The register. Of a patient who withdrew, only the code and `withdrawn_at` stay; for the others that is 0.
patients = _table(
    "patients", ("code",),
    code=Text, birth_year=Integer, sex=Text, diagnosis=Text, note=Text, withdrawn_at=BigInteger, folded=Text,
    stopped_at=BigInteger, former_codes=Text,
)  # fmt: skip
Index("patients_in_any_case", patients.c.folded, unique=True)
ratings = _table(
    "ratings", ("patient", "day", "scale", "part", "state"),
    patient=Text, day=Text, updrs=Double, scale=Text, part=Text, state=Text,
)  # fmt: skip
treatments = _table(
    "treatments",
    ("patient", "day", "kind"),
    patient=Text,
    day=Text,
    kind=Text,
    note=Text,
    starts_baseline=Boolean,
)
# A store is one stay, from `since` 0, unless it was split. In these two tables an empty patient is nobody.
stays = _table(
    "stays", ("store", "since"), store=Integer, since=BigInteger, patient=Text, first_day=Text, ended_for=Text
)
Index("stays_by_patient", stays.c.patient)
links = _table(
    "links", ("store", "since", "pseudonym"),
    store=Integer, since=BigInteger, pseudonym=Text, patient=Text, confirmed=Boolean,
)  # fmt: skip
Index("links_by_patient", links.c.patient)
# An assignment that has had no data yet. It applies to the device's next stay.
expected = _table("expected", ("device",), device=Text, patient=Text, first_day=Text)
retirements = _table("retirements", ("device",), device=Text, first_day=Text)
# How often a sender has been asked for everything again.
resends = _table("resends", ("sender",), sender=Text, n=Integer)
# One row, while there is a retention limit. Rows from before `first_day` are erased, and refused.
retention = _table("retention", ("first_day",), first_day=Text, enforced_at=BigInteger)
# What undoes each change to the register. `undo` is null once that can no longer be done.
changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    *(Column(name, Text) for name in ("device", "first_day", "undo")),
)
# `owner` is a name in `overviews`. A flag is in the queue while its cause is `active`, or while it `stands`.
flags = _table(
    "flags", ("id",),
    id=Text, owner=Text, patient=Text, device=Text, kind=Text, subject=Text, onset=Text, reason=Text,
    last_seen=Text, active=Boolean, stands=Boolean, state=Text, snoozed_until=Text, series=Text,
)  # fmt: skip
users = _table("users", ("name",), name=Text, password_hash=Text, role=Text, session=Text)
audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", BigInteger),
    *(Column(name, Text) for name in ("who", "action", "device", "detail")),
    *(Column(name, Text, index=True) for name in ("patient", "flag")),
    Column("change", Integer, index=True),
)

# `name` is a setting's key or a model's kind, and `value` its text or its bundle's hash.
rollouts = Table(
    "rollouts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", BigInteger),
    *(Column(name, Text) for name in ("kind", "name", "value", "model")),
    Column("parts", Integer),
    Column("to_all", Boolean),  # so also to devices that are added later
)
rollout_devices = _table(
    "rollout_devices", ("device", "rollout"), device=Text, rollout=Integer, rolled_back=Boolean
)
bundles = _table("bundles", ("bundle", "part"), bundle=Text, part=Integer, data=LargeBinary)
# One for each device that `clinic add-device` gave a login.
plans = _table("plans", ("device",), device=Text, serial=BigInteger, plan=Text, signature=LargeBinary)
