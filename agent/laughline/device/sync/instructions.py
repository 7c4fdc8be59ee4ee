"""Does on a device what was decided at its clinic: withdrawals, discards, and patients who stopped."""

import time
from pathlib import Path

from laughline.data.consent import PURPOSES, in_force
from laughline.data.messages import Receipt
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.wording import count
from laughline.device.store.contact import note_contact
from laughline.device.store.visits import discard_visit, stored_visits
from laughline.device.store.withdrawal import stop, withdraw
from laughline.host.logs import log


def follow_receipt(receipt: Receipt, snapshot: DeviceSnapshot, state_dir: Path) -> bool:
    """Carry out what a receipt holds and the snapshot lacks, and return whether there was any."""
    note_contact(state_dir, time.time())
    known = {(each.pseudonym, each.scope): each.at for each in snapshot.withdrawals}
    withdrawals = [
        each for each in receipt.withdrawals if each.at > known.get((each.pseudonym, each.scope), -1)
    ]
    visits = stored_visits(state_dir).intersection(receipt.discards) if receipt.discards else set()
    stopping = [pseudonym for pseudonym in receipt.stopped if in_force(snapshot.consents, pseudonym)]
    unreached = []
    if withdrawals:
        unreached += withdraw(state_dir, sorted(withdrawals, key=lambda each: each.at)).unreached
        log.info("carried out %s from the clinic", count(len(withdrawals), "withdrawal"))
    for visit in visits:
        unreached += [path for path, is_reached in discard_visit(state_dir, visit).items() if not is_reached]
    for pseudonym in stopping:
        stop(state_dir, pseudonym, PURPOSES, time.time())
    for path in unreached:
        log.warning("%s may still hold what the clinic has deleted; delete it", path)
    return bool(withdrawals or visits or stopping)
