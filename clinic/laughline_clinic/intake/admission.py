"""Takes out of arriving snapshots what the clinic has promised not to keep."""

from collections import defaultdict
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from laughline.data.consent import Consent
from laughline.data.period import midnight
from laughline.data.records import Withdrawal
from laughline.data.scores import ModelEvidence
from laughline.data.snapshot import DeviceSnapshot, owner
from laughline.data.visits import Discard
from laughline_clinic.db.schema import ANY_STORE, discards, withdrawals
from laughline_clinic.register.patients import departures
from laughline_clinic.register.retention import expired_span, first_kept_day
from laughline_clinic.register.stays import Store


class Admission:
    """It reads who has left once, for a batch of snapshots."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._left = connection, departures(connection)
        self._first_day = first_kept_day(connection)
        self._withdrawals: dict[str, list[Any]] = defaultdict(list)  # by pseudonym
        for row in connection.execute(select(withdrawals).filter_by(scope="all", effect="everywhere")):
            self._withdrawals[row.pseudonym].append(row)

    def admitted(self, store: Store, snapshot: DeviceSnapshot) -> DeviceSnapshot:
        """Leave out discarded visits, expired rows, people who withdrew, and patients who have left."""
        if snapshot.checks or snapshot.study_events:
            snapshot = self._without_discarded(store, snapshot)
        if store.patients & self._left.keys() or self._withdrawals or self._first_day:
            snapshot = snapshot.keeping(lambda row: self._is_admitted(store, row))
        return snapshot

    def _without_discarded(self, store: Store, snapshot: DeviceSnapshot) -> DeviceSnapshot:
        visits = {check.visit for check in snapshot.checks}
        query = select(discards).where(discards.c.visit.in_(visits) | (discards.c.store == store.id))
        gone = [row for row in self._connection.execute(query) if row.store in (store.id, ANY_STORE)]
        ids = {key for row in gone for key in msgspec.json.decode(row.measures)}
        ids |= {check.id for check in snapshot.checks if check.visit in {row.visit for row in gone}}
        return replace(
            snapshot,
            checks=[check for check in snapshot.checks if check.id not in ids],
            study_events=[event for event in snapshot.study_events if event.check_id not in ids],
        )

    def _is_admitted(self, store: Store, row: Any) -> bool:
        if isinstance(row, Withdrawal | Discard | ModelEvidence):
            return True
        pseudonym = owner(row) or ""
        for each in self._withdrawals.get(pseudonym, ()):
            if (
                each.by_file
                or store.is_unnamed
                or each.store == store.id
                or each.device in (store.sender, store.device)
            ):
                return False
        moment = (
            midnight(row.day, store.zone)
            if hasattr(row, "day")
            else getattr(row, "hour", None) or getattr(row, "at", 0)
        )
        if (
            self._first_day
            and not isinstance(row, Consent)
            and int(moment) in expired_span(store, self._first_day)
        ):
            return False
        stay = store.stay_at(moment)
        departure = self._left.get(stay.owner(pseudonym) or stay.patient)
        return departure is None or not departure.covers(moment)
