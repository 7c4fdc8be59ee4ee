"""Ties the person who typed an issued code at a kiosk to that code's patient."""

from sqlalchemy import Connection, insert, select

from laughline.data.codes import is_issued
from laughline.data.snapshot import DeviceSnapshot, owner
from laughline_clinic.db.schema import links, patients
from laughline_clinic.register.patients import Register
from laughline_clinic.register.withdrawal import record_withdrawal


def link_codes(connection: Connection, device: str, snapshot: DeviceSnapshot, now: float) -> set[str]:
    """Return the linked patients of whom the snapshot has news. A link that staff made stays as it is."""
    if not (people := {who for row in (*snapshot.checks, *snapshot.days) if (who := owner(row))}):
        return set()
    known = select(*links.c["pseudonym", "patient"]).where(
        links.c.device == device, links.c.pseudonym.in_(people)
    )
    linked: dict[str, str] = dict(iter(connection.execute(known)))
    for who, code in {(check.pseudonym, check.code) for check in snapshot.checks if is_issued(check.code)}:
        if who and who not in linked:
            linked[who] = code
            connection.execute(insert(links).values(device=device, pseudonym=who, patient=code))
            if connection.scalar(select(patients.c.withdrawn_at).filter_by(code=code)):
                record_withdrawal(connection, device, who, now)
            else:
                Register(connection, f"the kiosk {device}").enrol(code)
    return set(linked.values())
