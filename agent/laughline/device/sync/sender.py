"""`sync`: sends withdrawals first, then each row that has no receipt, and acts on the replies."""

import math
import random
import time
from collections import deque
from contextlib import suppress
from functools import partial
from typing import NamedTuple, NoReturn

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from laughline.data.errors import LaughlineError
from laughline.data.messages import (
    DATA_TOPIC,
    MAX_MESSAGE_BYTES,
    MOVED_CARD,
    RECEIPT_TOPIC,
    Download,
    Receipt,
    Withdrawals,
    digest,
)
from laughline.data.period import ALL_TIME, NO_DAYS, Period
from laughline.data.records import Withdrawal
from laughline.data.rollouts import PartRequest
from laughline.data.scores import ModelEvidence
from laughline.data.snapshot import DeviceSnapshot, Heartbeat, gather
from laughline.data.study import StudyEvent
from laughline.data.wording import count
from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store import receipts
from laughline.device.store.aggregates import device
from laughline.device.store.database import StoreError, open_store, read_store
from laughline.device.store.machine import is_moved
from laughline.device.store.study_events import outlines
from laughline.device.store.tables import select, stored_like, within
from laughline.device.store.unsent import begin_sending, finish_sending
from laughline.device.sync.instructions import follow_receipt
from laughline.device.sync.outbox import Outbox, mark, open_outbox
from laughline.device.sync.rollouts import apply_plan
from laughline.device.system.diagnosis import fault_codes
from laughline.host.logs import log
from laughline.host.settings import Settings
from laughline.link.transport import Account, Link, LinkError, require_device

_ROWS_BYTES = MAX_MESSAGE_BYTES // 4  # small enough for a poor line
_LOOK_EVERY_S = 30  # for a withdrawal, which does not wait for the hour
_FIRST_RETRY_S, _LAST_RETRY_S = 2, 900
_MAX_REFUSALS = 5  # rows in one run; more means that the fault is not theirs

ConsentState = tuple[str, frozenset[Withdrawal]]


class RefusalError(LaughlineError):
    """The clinic has read a message, and will not store it."""

    def __init__(self, text: str, receipt: Receipt) -> None:
        super().__init__(text)
        self.receipt = receipt


class Sent(Struct, frozen=True):
    """Rows, by the clinic's answer."""

    confirmed: int = 0
    declined: int = 0  # their patient has withdrawn or stopped. The clinic asks again if that changes

    def __add__(self, other: "Sent") -> "Sent":
        return Sent(self.confirmed + other.confirmed, self.declined + other.declined)


class _Pending(NamedTuple):
    row: Struct
    mark: bytes


def sync_once(settings: Settings, account: Account, *, everything: bool = False) -> Sent:
    """Send a heartbeat and all that the clinic lacks."""
    _require_at_home(settings)
    with Link.open(account, RECEIPT_TOPIC + account.name) as link:
        if everything:
            with open_outbox(settings.state_path) as outbox:
                outbox.keep_only(set())
        total, is_done = Sent(), False
        while not is_done:
            snapshot = _read_unsent(settings, account)
            try:
                if snapshot.withdrawals:  # each time, since the clinic may have gone back to a backup
                    _deliver(_withdrawals(snapshot), link, account)
                    receipts.note_withdrawals(settings.state_path, snapshot.withdrawals)
                with open_outbox(settings.state_path) as outbox:
                    sent, is_done = _send(snapshot, outbox, link, settings, account)
            except RefusalError as error:
                follow_receipt(error.receipt, snapshot, settings.state_path)
                raise
            total += sent
    with suppress(StoreError), open_store(settings.state_path) as connection:
        finish_sending(connection)
    return total


def _read_unsent(settings: Settings, account: Account) -> DeviceSnapshot:
    """Return the days that may hold an unsent row, which are all of them until this clinic has had all."""
    period = ALL_TIME
    with (
        suppress(StoreError),  # a full disk must not stop the sending
        open_store(settings.state_path) as connection,
        open_outbox(settings.state_path) as outbox,
    ):
        first = begin_sending(connection, time.time(), settings.zone)
        if _earlier_days_mark(account.name, device(connection).id) in outbox:
            period = Period(first, ALL_TIME.last)
    snapshot = _with_faults(read_snapshot(settings, period), settings)
    with read_store(settings.state_path) as connection:
        snapshot.study_events.extend(outlines(connection, *within(StudyEvent, period, settings.zone)))
    return snapshot


def _earlier_days_mark(name: str, store: str) -> bytes:
    """Return the mark that stands in the outbox for every row of the days that are no longer read."""
    return mark(f"{name}/{store}".encode())


def send_withdrawals(settings: Settings, account: Account, *, wait_s: float) -> None:
    """Return once the clinic has stored a heartbeat, and carried out every withdrawal."""
    _require_at_home(settings)
    with Link.open(account, RECEIPT_TOPIC + account.name) as link:
        snapshot = _with_faults(read_snapshot(settings, NO_DAYS), settings)
        receipt = _deliver(_withdrawals(snapshot), link, account, wait_s=wait_s)
        follow_receipt(receipt, snapshot, settings.state_path)
    receipts.note_withdrawals(settings.state_path, snapshot.withdrawals)


def sync_forever(settings: Settings, account: Account, *, everything: bool = False) -> NoReturn:
    retry_s = _FIRST_RETRY_S
    while True:
        consent, wait_s = None, account.fleet.every_minutes * 60.0
        try:
            consent = _consent_state(settings)
            sent = sync_once(settings, account, everything=everything)
            log.info("the clinic confirmed %d rows, and declined %d", sent.confirmed, sent.declined)
            retry_s, everything = _FIRST_RETRY_S, False
        except (LaughlineError, OSError) as error:
            log.warning("not delivered, and kept for the next try: %s", error)
            wait_s = retry_s * random.uniform(0.5, 1)  # so that a fleet does not return all at once
            retry_s = min(2 * retry_s, _LAST_RETRY_S)
        deadline = time.monotonic() + wait_s
        while (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, _LOOK_EVERY_S))
            with suppress(LaughlineError):
                if _consent_state(settings) != consent:
                    break


def _require_at_home(settings: Settings) -> None:
    """Refuse a card that is in another computer. A new device gets its store, and so an id that lasts."""
    require_device(settings)
    with open_store(settings.state_path) as connection:
        if is_moved(device(connection), settings.state_path):
            raise LaughlineError(MOVED_CARD)


def _consent_state(settings: Settings) -> ConsentState:
    """Return what changes when the household erases, or a person withdraws."""
    with open_store(settings.state_path) as connection:
        return device(connection).id, frozenset(select(connection, Withdrawal))


def _with_faults(snapshot: DeviceSnapshot, settings: Settings) -> DeviceSnapshot:
    return replace(snapshot, heartbeat=replace(snapshot.heartbeat, faults=fault_codes(settings)))


def _withdrawals(snapshot: DeviceSnapshot) -> bytes:
    return msgspec.json.encode(Withdrawals(heartbeat=snapshot.heartbeat, withdrawals=snapshot.withdrawals))


def _send(
    snapshot: DeviceSnapshot, outbox: Outbox, link: Link, settings: Settings, account: Account
) -> tuple[Sent, bool]:
    """Return the rows that were answered, and whether that was all. If not, the store must be read again."""
    pending, sent, limit = _pending(snapshot, outbox), Sent(), math.inf
    refusals: list[RefusalError] = []
    earlier_days = _earlier_days_mark(snapshot.device, snapshot.heartbeat.store)
    while _consent_state(settings) == (snapshot.heartbeat.store, frozenset(snapshot.withdrawals)):
        batch = _next_batch(pending, limit, settings)
        message = gather(replace(snapshot.heartbeat, backlog=len(pending)), [each.row for each in batch])
        try:
            receipt = _deliver(msgspec.json.encode(message), link, account)
        except RefusalError as error:
            # Halve the batch, until the row at fault stands alone and holds up no other.
            if not batch or "malformed" not in str(error) or len(refusals) >= _MAX_REFUSALS:
                raise
            if len(batch) > 1:
                pending.extendleft(reversed(batch))
                limit = len(batch) // 2
            else:
                refusals.append(error)
                limit = math.inf
        else:
            sent += Sent(len(batch) - receipt.declined, receipt.declined)
            is_same_clinic = outbox.confirm(receipt.clinic, (each.mark for each in batch))
            if follow_receipt(receipt, snapshot, settings.state_path) or not is_same_clinic:
                break
            fetch = partial(_download, snapshot.heartbeat, link, account)
            if not pending and receipt.plan and apply_plan(receipt.plan, settings, account, fetch):
                break
        if not pending:
            if refusals:
                raise RefusalError(
                    f"{refusals[0]}; all but {count(len(refusals), 'row')} arrived", refusals[0].receipt
                )
            outbox.add({earlier_days})
            return sent, True
    return sent, False


def _next_batch(pending: deque[_Pending], limit: float, settings: Settings) -> list[_Pending]:
    batch, size = list[_Pending](), 0
    with read_store(settings.state_path) as connection:
        while pending and size < _ROWS_BYTES and len(batch) < limit:
            waiting = pending.popleft()
            is_outline = isinstance(waiting.row, StudyEvent)
            rows = stored_like(connection, waiting.row) if is_outline else [waiting.row]
            for row in rows:
                batch.append(_Pending(row, waiting.mark))
                size += len(msgspec.json.encode(row))
    return batch


def _download(heartbeat: Heartbeat, link: Link, account: Account, wanted: PartRequest) -> bytes:
    return _deliver(msgspec.json.encode(Download(heartbeat=heartbeat, wanted=wanted)), link, account).part


def _pending(snapshot: DeviceSnapshot, outbox: Outbox) -> deque[_Pending]:
    owner, pending = f"{snapshot.device}/{snapshot.heartbeat.store}".encode(), deque[_Pending]()
    live = {_earlier_days_mark(snapshot.device, snapshot.heartbeat.store)}
    for row in snapshot.rows():
        live.add(own := mark(owner, msgspec.json.encode(row)))
        if own not in outbox:
            pending.append(_Pending(row, own))
    if any(isinstance(each.row, ModelEvidence) for each in pending):
        outbox.keep_only(live)  # a roll-back returns evidence to an earlier state, which must be sent again
    outbox.tidy(live)
    return pending


def _deliver(payload: bytes, link: Link, account: Account, *, wait_s: float | None = None) -> Receipt:
    """Return the receipt, once the collector has stored the message."""
    link.publish(DATA_TOPIC + account.name, payload)
    wait_s = min(wait_s or account.fleet.receipt_seconds, account.fleet.receipt_seconds)
    deadline = time.monotonic() + wait_s
    while (left := deadline - time.monotonic()) > 0:
        for message in link.receive(left):
            with suppress(msgspec.DecodeError):
                receipt = msgspec.json.decode(message.payload, type=Receipt)
                if receipt.message != digest(payload):
                    continue
                if receipt.refused is not None:
                    raise RefusalError(f"the clinic refused a message ({receipt.refused})", receipt)
                return receipt
    raise LinkError(f"the clinic's collector sent no receipt in {wait_s:g} s")
