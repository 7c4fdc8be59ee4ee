"""What the collector has to tell devices in their receipts: withdrawals, plans, and the parts of models."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from laughline.data.messages import DECODE_ERRORS, Download, Receipt, digest
from laughline.data.records import Withdrawal
from laughline.data.rollouts import Plan, SignedPlan
from laughline.data.snapshot import Heartbeat
from laughline_clinic.db.bulk import among
from laughline_clinic.db.schema import bundles, clinic, plans, withdrawals


class Replies:
    def __init__(self, connection: Connection, senders: Collection[str]) -> None:
        self._connection = connection
        self._clinic: str = connection.execute(select(clinic.c.id)).scalar_one()
        self._withdrawals: dict[str, list[Withdrawal]] = defaultdict(list)
        for row in connection.execute(
            select(withdrawals).where(among(connection, withdrawals.c.device, senders))
        ):
            self._withdrawals[row.device].append(Withdrawal(row.pseudonym, row.scope, row.at))
        serials = select(*plans.c["device", "serial"]).where(among(connection, plans.c.device, senders))
        self._serials: dict[str, int] = dict(iter(connection.execute(serials)))

    def refusal(self, sender: str, payload: bytes, why: str) -> Receipt:
        return Receipt(digest(payload), self._clinic, why, self._withdrawals.get(sender, []))

    def receipt(self, sender: str, payload: bytes, beat: Heartbeat) -> Receipt:
        receipt = Receipt(digest(payload), self._clinic, None, self._withdrawals.get(sender, []))
        if self._serials.get(sender, 0) <= beat.rollouts.serial:
            return receipt
        row = self._connection.execute(select(plans).filter_by(device=sender)).first()
        signed = row and SignedPlan(row.plan, row.signature)
        return replace(receipt, plan=signed, part=self._part(signed, payload)) if signed else receipt

    def _part(self, signed: SignedPlan, payload: bytes) -> bytes:
        """A device gets only the models of its own plan."""
        with suppress(*DECODE_ERRORS):
            wanted = msgspec.json.decode(payload, type=Download).wanted
            if wanted.bundle in (each.value for each in msgspec.json.decode(signed.plan, type=Plan).changes):
                query = select(bundles.c.data).filter_by(bundle=wanted.bundle, part=wanted.part)
                return self._connection.scalar(query) or b""
        return b""
