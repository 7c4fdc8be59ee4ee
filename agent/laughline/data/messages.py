"""What travels between a device and its clinic, and what the clinic will accept.

A message is a snapshot of some of a device's rows. Each row states a total, never an increment. The
clinic keeps the later of two states, so neither a repeat nor the order of arrival changes anything.
"""

import hashlib
import re
from typing import Literal
from zoneinfo import ZoneInfoNotFoundError

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from laughline.data.fields import DEVICE_NAME, stated_format
from laughline.data.period import ALL_TIME
from laughline.data.records import Withdrawal
from laughline.data.rollouts import PartRequest, SignedPlan
from laughline.data.snapshot import FORMAT, DeviceSnapshot, Heartbeat, from_format_1, from_format_2, gather
from laughline.data.sounds import SCORE

DATA_TOPIC, RECEIPT_TOPIC = "laughline/data/", "laughline/receipt/"  # each followed by the device's name
MAX_MESSAGE_BYTES = 2**19
MOVED_CARD = (
    "this memory card was in use in another computer, so nothing is sent to a clinic. If this is the same "
    "home, run `laughline adopt` on the device. If it is another home, run `laughline erase` there"
)
DECODE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

Fault = Literal["malformed", "oversized", "wrong_identity", "newer_format", "copied_card"]


class Receipt(Struct, frozen=True):
    """The collector's word that a message is on its disk, or why it is not."""

    message: str  # its digest
    clinic: str  # it changes when the clinic wants everything again, as a new database does
    refused: str | None = None
    withdrawals: list[Withdrawal] = []  # all that the clinic has of this device, which a backup may lack
    plan: SignedPlan | None = None  # if the device's heartbeat names an earlier one
    part: bytes = b""  # of a model, if it was wanted
    declined: int = 0  # rows that it did not store, since their patient has withdrawn or stopped
    discards: list[str] = []  # the visits of this stay that the clinic has discarded
    stopped: list[str] = []  # the pseudonyms of patients who have stopped, and left what they gave


class Withdrawals(Struct, frozen=True, kw_only=True):
    """A message of withdrawals alone. Any message decodes as one, so its withdrawals survive a refusal."""

    format: int = 1
    heartbeat: Heartbeat
    withdrawals: list[Withdrawal] = []


class Download(Struct, frozen=True, kw_only=True):
    """A heartbeat that asks for a part of a model."""

    format: int = FORMAT
    heartbeat: Heartbeat
    wanted: PartRequest


class RefusedError(Exception):
    def __init__(self, fault: Fault, detail: str) -> None:
        super().__init__(f"{fault.replace('_', ' ')}: {detail[:240]}")
        self.fault = fault


def digest(payload: bytes) -> str:
    return hashlib.sha256(payload).hexdigest()


def is_device_name(name: str) -> bool:
    return re.search(DEVICE_NAME, name) is not None


def read_message(sender: str, payload: bytes) -> DeviceSnapshot:
    """Decode and check a message. `sender` is from its topic, which the broker has checked."""
    if len(payload) > MAX_MESSAGE_BYTES:
        raise RefusedError("oversized", f"{len(payload):,} bytes, and the limit is {MAX_MESSAGE_BYTES:,}")
    try:
        if stated_format(payload) > FORMAT:
            raise RefusedError("newer_format", "upgrade Laughline at the clinic")
        snapshot = msgspec.json.decode(payload, type=DeviceSnapshot)
    except DECODE_ERRORS as error:
        raise RefusedError("malformed", str(error)) from error
    if snapshot.heartbeat.name != sender:
        raise RefusedError("wrong_identity", "the message names another device than its sender")
    return accepted(snapshot)


def accepted(snapshot: DeviceSnapshot) -> DeviceSnapshot:
    """Bring a decoded snapshot up to date, and refuse what its fields' own limits cannot see."""
    try:
        snapshot.zone  # noqa: B018 - looking it up is the check
    except (ZoneInfoNotFoundError, ValueError, OSError):
        zone = snapshot.heartbeat.time_zone
        raise RefusedError("malformed", f"the time zone {zone!r} is unknown") from None
    if any(row.reason == "not_running" for row in snapshot.hours):
        raise RefusedError("malformed", "an hour is booked as not running, which no device stores")
    for row in snapshot.days:
        if not row.may_leave(ALL_TIME.last) or (row.measure == SCORE.name and not 0 <= row.mean <= 1):
            raise RefusedError("malformed", f"the statistics of {row.day} hold an impossible value")
    if snapshot.format == 1:
        snapshot = gather(snapshot.heartbeat, map(from_format_1, snapshot.rows()))
    if snapshot.format == 2:
        checks, models = map(from_format_2, snapshot.checks), map(from_format_2, snapshot.models)
        snapshot = replace(snapshot, checks=list(checks), models=list(models))
    return replace(snapshot, models=[model.essentials() for model in snapshot.models])
