"""Finds the store that a message belongs to, or begins one."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, insert, update

from laughline.data.errors import InputError
from laughline.data.messages import MOVED_CARD, RefusedError
from laughline.data.period import local_day
from laughline.data.records import HOUR_S
from laughline.data.snapshot import DeviceSnapshot, Heartbeat
from laughline_clinic.db import audit
from laughline_clinic.db.bulk import among, put_many
from laughline_clinic.db.schema import flags, stays, stores
from laughline_clinic.db.staleness import mark_changed
from laughline_clinic.register.stays import Store, add_stays, read_stores


def sent_at(beat: Heartbeat, *, by_file: bool, now: float) -> float:
    """Return when a heartbeat was sent.

    A wrong clock can neither hide a live device nor keep a dead one alive.
    """
    return min(beat.at, now) if beat.clock_trusted or by_file else now


class Filing:
    """The stores of one batch of messages, or of one file."""

    def __init__(
        self, connection: Connection, beats: Iterable[Heartbeat], *, by_file: bool, now: float
    ) -> None:
        self._connection, self._by_file, self._now = connection, by_file, now
        self._known: dict[str, list[Store]] = defaultdict(list)  # by the id that they send
        self._changed: set[str] = set()  # the devices that need judging again
        self.new: set[int] = set()
        # Format 2 took in copied cards, and filed each under its id and its computer's code.
        ids = {each for beat in beats for each in (beat.store, f"{beat.store}.{beat.machine}")}
        for store in read_stores(connection, among(connection, stores.c.store_id, ids), with_stays=False):
            self._known[store.heartbeat.store].append(store)

    def file(self, snapshot: DeviceSnapshot) -> Store:
        """Return a snapshot's store, brought up to date with its heartbeat."""
        store = self._store_of(snapshot)
        if self._by_file or _is_news(store, snapshot):
            self._changed.add(store.device)
        self._follow_heartbeat(store, snapshot)
        return store

    def save(self) -> dict[int, Store]:
        """Write the stores, and return them by id, with their stays."""
        filed = [store for some in self._known.values() for store in some]
        put_many(self._connection, stores, list(map(_row, filed)))
        mark_changed(self._connection, self._changed)
        add_stays(
            self._connection, filed, among(self._connection, stores.c.id, [store.id for store in filed])
        )
        return {store.id: store for store in filed}

    def _store_of(self, snapshot: DeviceSnapshot) -> Store:
        """Return a snapshot's store. A stay is taken from one computer, so a copy of its card is refused."""
        beat, known = snapshot.heartbeat, self._known[snapshot.heartbeat.store]
        if beat.is_moved:
            raise RefusedError("copied_card", MOVED_CARD)
        here = [store for store in known if not beat.is_elsewhere(store.heartbeat)]
        if same_name := [store for store in here if beat.name in (None, store.sender, store.device)]:
            return same_name[0]
        if unnamed := [store for store in here if store.is_unnamed]:
            return self._follow(unnamed[0], snapshot.device)
        if adopted := [store for store in known if beat.adopted_at > store.heartbeat.adopted_at]:
            return self._adopt(adopted[0], beat)
        if here and self._by_file:
            raise InputError(
                f"this device's data is already filed under {here[0].device}, not {beat.name}; "
                "`laughline clinic refile` corrects a name"
            )
        if here and beat.machine:  # format 2 gave the same card another name with no adoption
            return self._follow(here[0], snapshot.device)
        is_copy = bool(known and beat.machine)
        if is_copy:
            raise RefusedError("copied_card", MOVED_CARD)
        known.append(self._begin(snapshot))
        return known[-1]

    def _adopt(self, store: Store, beat: Heartbeat) -> Store:
        """Go on with a store on the computer where its card has been adopted."""
        store.heartbeat = replace(store.heartbeat, machine=beat.machine, adopted_at=beat.adopted_at)
        return self._follow(store, beat.name or store.sender)

    def original_of(self, snapshot: DeviceSnapshot) -> Store | None:
        """Return the store that a refused card is a copy of, if it may speak for that one's people."""
        known = self._known[snapshot.heartbeat.store]
        return next((store for store in known if self._by_file or store.sender == snapshot.device), None)

    def _follow_heartbeat(self, store: Store, snapshot: DeviceSnapshot) -> None:
        """Keep the later heartbeat, and the earliest time."""
        beat = snapshot.heartbeat
        at = sent_at(beat, by_file=self._by_file, now=self._now)
        if (at, -beat.backlog) >= (store.heartbeat.at, -store.heartbeat.backlog):
            store.heartbeat = replace(
                beat, at=at, adopted_at=max(beat.adopted_at, store.heartbeat.adopted_at)
            )
        store.by_file = store.by_file and self._by_file
        times = [
            at,
            beat.first_heard,
            *(row.hour + HOUR_S - 1 for row in snapshot.hours),
            *(row.at for row in snapshot.checks),
        ]
        store.began_at = min(store.began_at, *(each for each in times if each is not None))

    def _begin(self, snapshot: DeviceSnapshot) -> Store:
        """Begin a store, with one stay that is nobody's."""
        beat, name = snapshot.heartbeat, snapshot.device
        first_contact = min(beat.at, self._now) if beat.clock_trusted else self._now
        store = Store(
            id=0,  # until the database gives one
            device=name,
            store_id=beat.store,
            by_file=self._by_file,
            heartbeat=replace(beat, at=0),
            confirmed=False,
            sender=name,
            first_name=name,
            first_contact=first_contact,
            began_at=first_contact,
        )
        values = {key: value for key, value in _row(store).items() if key != "id"}
        store.id = self._connection.execute(insert(stores).values(values).returning(stores.c.id)).scalar_one()
        self._connection.execute(insert(stays).values(store=store.id, since=0, patient="", ended_for=""))
        self.new.add(store.id)
        return store

    def _follow(self, store: Store, name: str) -> Store:
        """Go on with a store under the name that it now has. Whose its stays are does not change."""
        if name != store.sender:
            audit.record(
                self._connection, "a device", "took over a stay", device=name, detail=f"from {store.device}"
            )
            self._connection.execute(update(flags).filter_by(owner=store.device).values(stands=False))
            self._connection.execute(update(stores).filter_by(id=store.id).values(device=name, sender=name))
            self._changed |= {store.device, name}
            store.device = store.sender = name
        return store


def _row(store: Store) -> dict[str, object]:
    row = {column.name: getattr(store, column.name) for column in stores.c}
    return row | {"heartbeat": msgspec.json.encode(store.heartbeat).decode()}


def _is_news(filed: Store, snapshot: DeviceSnapshot) -> bool:
    """Whether a flag could turn on a message. Most hold only the latest hours of an ordinary day."""
    before, beat, zone = filed.heartbeat, snapshot.heartbeat, snapshot.zone
    days = {local_day(at, zone) for at in (before.at, beat.at, *(row.hour for row in snapshot.hours))}
    is_same = replace(before, at=beat.at, reason=beat.reason) == beat
    return (
        len(days) > 1
        or not is_same
        or bool(snapshot.checks or snapshot.days or snapshot.models or snapshot.consents)
    )
