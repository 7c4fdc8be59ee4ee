"""Carries out the withdrawals that people made on their devices."""

from sqlalchemy import Connection, select

from laughline.data.codes import is_issued
from laughline.data.records import Withdrawal
from laughline_clinic.db.connection import put
from laughline_clinic.db.schema import flags, links, stays, withdrawals
from laughline_clinic.db.staleness import mark_changed
from laughline_clinic.register.archive import stores_holding
from laughline_clinic.register.changes import Register
from laughline_clinic.register.erasure import erase_flags, erase_people, forget_overviews
from laughline_clinic.register.patients import departures
from laughline_clinic.register.stays import Store, is_sent_by
from laughline_clinic.register.withdrawal import withdraw_patient


def take_withdrawal(
    connection: Connection, sender: Store, withdrawal: Withdrawal, *, by_file: bool, now: float
) -> None:
    """Carry out a withdrawal, unless it is known.

    Over the network, a device speaks for its own stores and those with no name. A file, which staff bring,
    speaks for all: after an erasure, nothing but the pseudonym ties it to its device's earlier files.
    """
    pseudonym = withdrawal.pseudonym
    key = {"pseudonym": pseudonym, "scope": withdrawal.scope, "device": sender.sender, "by_file": by_file}
    known = connection.execute(select(withdrawals).filter_by(**key)).first()
    if not pseudonym or (known and known.effect == "everywhere" and known.at >= withdrawal.at):
        return
    holding = stores_holding(connection, pseudonym, *([] if by_file else [is_sent_by(sender.sender)]))
    is_doubtful = withdrawal.is_namesake and any(
        _is_other_home(store, sender, pseudonym) for store in holding
    )
    if is_doubtful and known and known.at >= withdrawal.at:
        return
    store = holding[0].id if holding else known.store if known else sender.id
    put(
        connection,
        withdrawals,
        **key,
        at=withdrawal.at,
        store=store,
        effect="none" if is_doubtful else "everywhere",
    )
    patients = {
        code for each in holding for stay in each.stays for code in (stay.patient, stay.owner(pseudonym))
    }
    mark_changed(connection, [sender.device, *(each.device for each in holding)], patients)
    if withdrawal.scope == "all" and not is_doubtful:
        erase_withdrawn(connection, pseudonym, holding, now)


def _is_other_home(store: Store, sender: Store, pseudonym: str) -> bool:
    """Whether a person was in a patient's stay, and the device is not known to be with them still."""
    theirs = {code for stay in store.stays for code in (stay.patient, stay.owner(pseudonym))} - {""}
    return bool(theirs) and sender.stay_at(sender.heartbeat.at).patient not in theirs


def erase_withdrawn(connection: Connection, pseudonym: str, holding: list[Store], now: float) -> None:
    codes = {stay.owner(pseudonym) for store in holding for stay in store.stays} - {""}
    for store in holding:
        for stay in store.stays:
            erase_people(connection, store, stay, [pseudonym])
    erase_flags(connection, flags.c.patient.in_(codes) & (flags.c.subject != ""))
    forget_overviews(connection, [store.device for store in holding], codes)
    left = departures(connection)
    for code in codes:
        # Nothing is left of one who was known from this kiosk alone. Any other waits for a clinician's word.
        elsewhere = select(links).where(links.c.patient == code, links.c.pseudonym != pseudonym)
        has_more = connection.scalar(elsewhere) or connection.scalar(select(stays).filter_by(patient=code))
        if is_issued(code) and not has_more and (code not in left or left[code].keeps_data):
            withdraw_patient(Register(connection, "a device"), code, now)
