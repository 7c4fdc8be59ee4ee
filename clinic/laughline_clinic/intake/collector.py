"""`collect`: stores devices' messages and files. A receipt goes out only after the commit."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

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
from laughline.link.transport import Account, Link
from laughline_clinic.db.connection import database_errors
from laughline_clinic.intake import storing as intake
from laughline_clinic.intake.replies import Replies
from laughline_clinic.intake.sticks import read_lines
from laughline_clinic.review.overviews import refresh

_RETRY_S = 2
_BAD_VALUE = "22", "54"  # the classes of SQLSTATE for bad data, and for a value past a limit
_IDLE_S, _BUSY_S = 30, 0.1
_REFRESH_DEVICES = 5  # between two looks for messages


def collect_forever(engine: Engine, account: Account) -> NoReturn:
    while True:
        try:
            with database_errors(engine), Link.open(account, f"{DATA_TOPIC}+", is_busy=True) as link:
                log.info("collecting from %s:%d", account.fleet.broker, account.fleet.port)
                wait_s = _BUSY_S
                while True:
                    is_busy = _serve(engine, link, wait_s) or refresh(
                        engine, time.time(), at_most=_REFRESH_DEVICES
                    )
                    wait_s = _BUSY_S if is_busy else _IDLE_S
        except LaughlineError as error:
            log.warning("not collecting, so devices keep their data: %s", error)
            time.sleep(_RETRY_S)


def take_messages(engine: Engine, messages: Sequence[tuple[str, bytes]], *, now: float) -> list[Receipt]:
    """Store each sender's payload, or refuse and count it."""
    snapshots: dict[int, DeviceSnapshot] = {}
    refused: dict[int, RefusedError] = {}
    for i, (sender, payload) in enumerate(messages):
        try:
            snapshots[i] = read_message(sender, payload)
        except RefusedError as error:
            refused[i] = error
    refused |= _store(engine, snapshots, now)
    if refused:
        senders = {i: messages[i][0] if is_device_name(messages[i][0]) else "" for i in refused}
        intake.count_refusals(engine, [(senders[i], error.fault) for i, error in refused.items()], now=now)
        for i, refusal in refused.items():
            log.warning("refused a message from %r (%s)", senders[i], printable(str(refusal)))
            with suppress(RefusedError, *DECODE_ERRORS):  # a withdrawal holds, whatever came with it
                if (alone := msgspec.json.decode(messages[i][1], type=Withdrawals)).withdrawals:
                    payload = msgspec.json.encode(replace(alone, format=1))
                    _store(engine, {i: read_message(senders[i], payload)}, now)
    with engine.connect() as connection:
        replies = Replies(connection, {sender for sender, _ in messages if is_device_name(sender)})
        return [
            replies.refusal(*message, str(refused[i]))
            if i in refused
            else replies.receipt(*message, snapshots[i].heartbeat)
            for i, message in enumerate(messages)
        ]


def take_file(engine: Engine, path: Path, *, device: str | None, now: float) -> tuple[list[str], int]:
    """Store an export, all of it or only its withdrawals. Return its devices and its number of rows."""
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
) -> tuple[list[str], int]:
    if device is not None:
        if len({snapshot.device for snapshot in snapshots}) > 1:
            raise InputError(f"{path}: it holds several devices, so --device cannot name it")
        snapshots = [replace(each, heartbeat=replace(each.heartbeat, name=device)) for each in snapshots]
    try:
        names = intake.store(engine, list(map(accepted, snapshots)), by_file=True, now=now)
    except (RefusedError, InputError) as error:
        raise InputError(f"{path}: {error}") from error
    return list(dict.fromkeys(names)), sum(len(snapshot.rows()) for snapshot in snapshots)


def _serve(engine: Engine, link: Link, wait_s: float) -> bool:
    """Answer the messages that come within the wait, and return whether any did."""
    messages = [(each.topic.removeprefix(DATA_TOPIC), bytes(each.payload)) for each in link.receive(wait_s)]
    receipts = take_messages(engine, messages, now=time.time()) if messages else []
    for (sender, _), receipt in zip(messages, receipts, strict=True):
        if is_device_name(sender):
            link.publish(RECEIPT_TOPIC + sender, msgspec.json.encode(receipt), confirmed=False)
    return bool(messages)


def _store(engine: Engine, snapshots: dict[int, DeviceSnapshot], now: float) -> dict[int, RefusedError]:
    """Store a batch in one transaction. If the database rejects a value, only its message is refused."""
    try:
        if snapshots:
            intake.store(engine, list(snapshots.values()), by_file=False, now=now)
    except DBAPIError as error:
        if not str(getattr(error.orig, "sqlstate", "")).startswith(_BAD_VALUE):
            raise
        if len(snapshots) == 1:
            return dict.fromkeys(
                snapshots, RefusedError("malformed", "a value is out of the database's range")
            )
        return {
            i: refusal
            for key, each in snapshots.items()
            for i, refusal in _store(engine, {key: each}, now).items()
        }
    return {}
