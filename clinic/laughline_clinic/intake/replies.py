"""What the collector has to tell devices in their receipts: what the clinic decided, and its rollouts."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from laughline.data.messages import DECODE_ERRORS, Download, Receipt, RefusedError, digest
from laughline.data.records import Withdrawal
from laughline.data.rollouts import Plan, SignedPlan
from laughline.data.snapshot import DeviceSnapshot
from laughline_clinic.db.bulk import among
from laughline_clinic.db.schema import bundles, discards, plans, resends, stores, withdrawals
from laughline_clinic.intake.storing import Stored
from laughline_clinic.register.patients import departures


class Replies:
    def __init__(self, connection: Connection, senders: Collection[str], clinic: str) -> None:
        self._connection, self._clinic = connection, clinic
        self._resends: dict[str, int] = dict(
            iter(connection.execute(select(resends).where(among(connection, resends.c.sender, senders))))
        )
        self._withdrawals = _withdrawals(connection, senders)
        self._left = departures(connection)
        self._discards: dict[int, list[str]] = defaultdict(list)
        theirs = select(stores.c.id).where(among(connection, stores.c.sender, senders))
        for row in connection.execute(
            select(*discards.c["store", "visit"]).where(discards.c.store.in_(theirs))
        ):
            self._discards[row.store].append(row.visit)
        serials = select(*plans.c["device", "serial"]).where(among(connection, plans.c.device, senders))
        self._serials: dict[str, int] = dict(iter(connection.execute(serials)))

    def receipt(
        self, sender: str, payload: bytes, outcome: Stored | RefusedError, snapshot: DeviceSnapshot | None
    ) -> Receipt:
        # A device sends everything again when this changes.
        clinic = f"{self._clinic}/{self._resends[sender]}" if sender in self._resends else self._clinic
        receipt = Receipt(digest(payload), clinic, withdrawals=self._withdrawals.get(sender, []))
        if isinstance(outcome, RefusedError) or snapshot is None:
            return replace(receipt, refused=str(outcome))
        store = outcome.store
        stopped = [
            pseudonym
            for stay in store.stays
            for pseudonym, link in stay.links.items()
            if link.patient in self._left and self._left[link.patient].keeps_data
        ]
        receipt = replace(
            receipt, declined=outcome.declined, discards=self._discards[store.id], stopped=stopped
        )
        if self._serials.get(sender, 0) <= snapshot.heartbeat.rollouts.serial:
            return receipt
        row = self._connection.execute(select(plans).filter_by(device=sender)).first()
        signed = row and SignedPlan(row.plan, row.signature)
        return replace(receipt, plan=signed, part=self._part(signed, payload)) if signed else receipt

    def _part(self, signed: SignedPlan, payload: bytes) -> bytes:
        """Return the part of a model that a device asks for, if the model is in its own plan."""
        with suppress(*DECODE_ERRORS):
            wanted = msgspec.json.decode(payload, type=Download).wanted
            if wanted.bundle in (each.value for each in msgspec.json.decode(signed.plan, type=Plan).changes):
                query = select(bundles.c.data).filter_by(bundle=wanted.bundle, part=wanted.part)
                return self._connection.scalar(query) or b""
        return b""


def _withdrawals(connection: Connection, senders: Collection[str]) -> dict[str, list[Withdrawal]]:
    """Return, by sender, those made under its name and those of people in its stores."""
    binding = select(withdrawals, stores.c.sender).outerjoin(stores, stores.c.id == withdrawals.c.store)
    is_theirs = among(connection, withdrawals.c.device, senders) | among(connection, stores.c.sender, senders)
    found = defaultdict(list)
    for row in connection.execute(binding.where(is_theirs, withdrawals.c.effect == "everywhere")):
        for sender in {row.device, row.sender}:
            found[sender].append(Withdrawal(row.pseudonym, row.scope, row.at))
    return found
