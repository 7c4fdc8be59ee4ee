"""Takes out of arriving snapshots what the clinic has promised not to keep."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import Connection, select

from laughline.data.patients import Assignment
from laughline.data.period import Period, local_day, zone_named
from laughline.data.snapshot import DeviceSnapshot, owner
from laughline_clinic.db.schema import assignments, discards, withdrawals
from laughline_clinic.intake.filing import Filed
from laughline_clinic.register.archive import Archive, withdrawn_patients
from laughline_clinic.register.copies import before_its_own, unclaimed
from laughline_clinic.register.erasure import other_patients


class Admission:
    """It reads the withdrawals once, for a batch of snapshots."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # For each person who withdrew, the devices whose rows of them are dropped. None means all.
        self._barred: dict[str | None, set[str | None]] = defaultdict(set)
        for row in connection.execute(select(withdrawals).filter_by(scope="all")):
            if row.pseudonym:
                self._barred[row.pseudonym].add(None if row.by_file else row.device)
        # The assignments of patients who withdrew: by store, and by the id that a card's copies share.
        self._homes: dict[int, list[Assignment]] = defaultdict(list)
        self._cards: dict[str, list[Assignment]] = defaultdict(list)
        self._withdrawn = withdrawn_patients(connection)
        theirs = select(assignments.c.device).where(assignments.c.patient.in_(self._withdrawn))
        if self._withdrawn and (names := set(connection.scalars(theirs))):
            archive = Archive(connection, *names)
            for name in archive.stores:
                closed = [each for each in archive.assignments(name) if each.patient in self._withdrawn]
                for store in archive.accepted(name):
                    self._homes[store.id] += closed
                    self._cards[store.heartbeat.store] += closed

    def admitted(self, store: Filed, snapshot: DeviceSnapshot) -> DeviceSnapshot:
        """Leave out discarded visits, people who withdrew, and the days of a patient who withdrew."""
        if visits := {check.visit for check in snapshot.checks}:
            discarded = set(self._connection.scalars(select(discards).where(discards.c.visit.in_(visits))))
            ids = {check.id for check in snapshot.checks if check.visit in discarded}
            snapshot = snapshot.keeping(
                lambda row: getattr(row, "check_id", getattr(row, "id", "")) not in ids
            )
        if self._barred:
            snapshot = snapshot.keeping(lambda row: not self._is_barred(owner(row), store))
        for patient, period in self._closed_days(store):
            others = set(self._connection.scalars(other_patients(store.device, patient)))
            snapshot = _without(snapshot, period, spared=others)
        return snapshot

    def _is_barred(self, pseudonym: str | None, store: Filed) -> bool:
        devices = self._barred.get(pseudonym, ())
        return bool(devices) and (store.is_unnamed or None in devices or store.device in devices)

    def _closed_days(self, store: Filed) -> Iterator[tuple[str, Period]]:
        own, zone = self._homes.get(store.id, []), store.heartbeat.time_zone
        yield from ((each.patient, each.period) for each in own)
        for each in set(self._cards.get(store.heartbeat.store, ())).difference(own):
            withdrawn = local_day(self._withdrawn[each.patient], zone_named(zone))
            period = Period(each.period.first, min(each.period.last, withdrawn))
            copied = before_its_own(self._connection, store.id, period, zone)
            for days in unclaimed(self._connection, store.device, copied, each.patient):
                yield each.patient, days


def _without(snapshot: DeviceSnapshot, period: Period, *, spared: set[str]) -> DeviceSnapshot:
    during = snapshot.within(period)
    dropped = {id(row) for row in during.rows() if owner(row) not in spared}
    dropped -= set(map(id, [*during.models, *during.withdrawals]))
    return snapshot.keeping(lambda row: id(row) not in dropped)
