"""`collect`: stores devices' messages and files. A receipt goes out only after the commit."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

import msgspec
from msgspec.structs import replace
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from laughline.data.errors import InputError, LaughlineError
from laughline.data.messages import (
    DATA_TOPIC,
    DECODE_ERRORS,
    RECEIPT_TOPIC,
    Receipt,
    RefusedError,
    Withdrawals,
    accepted,
    is_device_name,
    read_message,
)
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.wording import printable
from laughline.host.logs import log
from laughline.link.lines import read_lines
from laughline.link.transport import Account, Link, LinkError
from laughline_clinic.db.connection import database_errors
from laughline_clinic.db.identity import clinic_id
from laughline_clinic.intake import storing
from laughline_clinic.intake.exclusion import Drops
from laughline_clinic.intake.replies import Replies
from laughline_clinic.intake.storing import Stored
from laughline_clinic.review.overviews import refresh

_RETRY_S = 2
_BAD_VALUE = "22", "54"  # the classes of SQLSTATE for bad data, and for a value past a limit
_IDLE_S, _BUSY_S = 30, 0.1
_REFRESH_DEVICES = 5  # between two looks for messages


class FileTotals(NamedTuple):
    devices: list[str]
    stored: int  # rows
    declined: int


def collect_forever(engine: Engine, account: Account) -> NoReturn:
    drops = Drops()
    while True:
        opened_at = None
        try:
            with database_errors(engine), Link.open(account, f"{DATA_TOPIC}+", is_busy=True) as link:
                log.info("collecting from %s:%d", account.fleet.broker, account.fleet.port)
                opened_at, wait_s = time.monotonic(), _BUSY_S
                while True:
                    is_busy = _serve(engine, link, wait_s) or refresh(
                        engine, time.time(), at_most=_REFRESH_DEVICES
                    )
                    wait_s = _BUSY_S if is_busy else _IDLE_S
        except LaughlineError as error:
            log.warning("not collecting, so devices keep their data: %s", error)
            if isinstance(error, LinkError):
                drops.note(None if opened_at is None else time.monotonic() - opened_at)
            time.sleep(_RETRY_S)


def take_messages(engine: Engine, messages: Sequence[tuple[str, bytes]], *, now: float) -> list[Receipt]:
    """Store each sender's payload, or refuse and count it."""
    snapshots: dict[int, DeviceSnapshot] = {}
    outcomes: dict[int, Stored | RefusedError] = {}
    for i, (sender, payload) in enumerate(messages):
        try:
            snapshots[i] = read_message(sender, payload)
        except RefusedError as error:
            outcomes[i] = error
    with engine.connect() as connection:
        clinic = clinic_id(
            connection
        )  # first, or a restore could put its id on a receipt for rows that it lost
    outcomes |= _store(engine, snapshots, now)
    for i, outcome in outcomes.items():
        if isinstance(outcome, RefusedError):
            _refuse(engine, *messages[i], outcome, now)
    with engine.connect() as connection:
        replies = Replies(connection, {sender for sender, _ in messages if is_device_name(sender)}, clinic)
        return [
            replies.receipt(*message, outcomes[i], snapshots.get(i)) for i, message in enumerate(messages)
        ]


def _refuse(engine: Engine, sender: str, payload: bytes, refusal: RefusedError, now: float) -> None:
    """Count and log a refusal. A withdrawal holds, whatever came with it."""
    sender = sender if is_device_name(sender) else ""
    storing.count_refusal(engine, sender, refusal.fault, now=now)
    log.warning("refused a message from %r (%s)", sender, printable(str(refusal)))
    with suppress(RefusedError, *DECODE_ERRORS):
        if (alone := msgspec.json.decode(payload, type=Withdrawals)).withdrawals:
            _store(engine, {0: read_message(sender, msgspec.json.encode(replace(alone, format=1)))}, now)


def take_file(engine: Engine, path: Path, *, device: str | None, now: float) -> FileTotals:
    """Store an export, all of it or only its withdrawals."""
    try:
        return _store_file(engine, path, read_lines(path), device, now)
    except InputError as error:
        with suppress(InputError):
            if alone := [each for each in read_lines(path, only_withdrawals=True) if each.withdrawals]:
                _store_file(engine, path, alone, None, now)
                raise LaughlineError(f"{error}. Its withdrawals alone were carried out") from error
        raise


def _store_file(
    engine: Engine, path: Path, snapshots: list[DeviceSnapshot], device: str | None, now: float
) -> FileTotals:
    if device is not None:
        if len({snapshot.device for snapshot in snapshots}) > 1:
            raise InputError(f"{path}: it holds several devices, so --device cannot name it")
        snapshots = [replace(each, heartbeat=replace(each.heartbeat, name=device)) for each in snapshots]
    try:
        outcomes = storing.store(engine, list(map(accepted, snapshots)), by_file=True, now=now)
        if refusals := [each for each in outcomes if isinstance(each, RefusedError)]:
            raise refusals[0]
    except (RefusedError, InputError) as error:
        raise InputError(f"{path}: {error}") from error
    stored = [each for each in outcomes if isinstance(each, Stored)]
    declined, rows = sum(each.declined for each in stored), sum(len(each.rows()) for each in snapshots)
    return FileTotals(list(dict.fromkeys(each.store.device for each in stored)), rows - declined, declined)


def _serve(engine: Engine, link: Link, wait_s: float) -> bool:
    """Answer the messages that come within the wait, and return whether any did."""
    messages = [(each.topic.removeprefix(DATA_TOPIC), bytes(each.payload)) for each in link.receive(wait_s)]
    receipts = take_messages(engine, messages, now=time.time()) if messages else []
    for (sender, _), receipt in zip(messages, receipts, strict=True):
        if is_device_name(sender):
            link.publish(RECEIPT_TOPIC + sender, msgspec.json.encode(receipt), confirmed=False)
    return bool(messages)


def _store(
    engine: Engine, snapshots: dict[int, DeviceSnapshot], now: float
) -> dict[int, Stored | RefusedError]:
    """Store a batch in one transaction. If the database rejects a value, only its message is refused."""
    try:
        outcomes = (
            storing.store(engine, list(snapshots.values()), by_file=False, now=now) if snapshots else []
        )
    except DBAPIError as error:
        if not str(getattr(error.orig, "sqlstate", "")).startswith(_BAD_VALUE):
            raise
        if len(snapshots) == 1:
            return dict.fromkeys(
                snapshots, RefusedError("malformed", "a value is out of the database's range")
            )
        return {i: _store(engine, {i: each}, now)[i] for i, each in snapshots.items()}
    return dict(zip(snapshots, outcomes, strict=True))
