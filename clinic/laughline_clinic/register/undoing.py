"""Takes back a change to the register."""

from collections.abc import Iterator
from datetime import date

from sqlalchemy import Connection, select, update

from laughline.data.errors import InputError
from laughline_clinic.db import schema
from laughline_clinic.db.schema import (
    audit,
    changes,
    expected,
    links,
    patients,
    ratings,
    retirements,
    stays,
    stores,
    treatments,
)
from laughline_clinic.db.staleness import mark_changed
from laughline_clinic.register.assigning import assign_stay, unassign
from laughline_clinic.register.changes import Edit, LogEntry, Register, dated_change, key_of, read_undo
from laughline_clinic.register.moving import ask_again, moving
from laughline_clinic.register.patients import require_patient
from laughline_clinic.register.recoding import recode
from laughline_clinic.register.stays import devices_of, read_stores, stores_of
from laughline_clinic.register.timeline import timeline


def undo(register: Register, number: int) -> str:
    """Put back what a change replaced, as a change of its own. Return what was done, in words."""
    connection = register.connection
    edits, codes = (found := read_undo(connection, number)).edits, found.codes
    if codes is not None:
        return f"The code is {recode(register, codes[1], codes[0])} again."
    with moving(register, _devices(register, edits)) as moves:
        for edit in reversed(edits):
            _reverse(register, edit, number)
        _drop_later_links(register, edits)
        _require_consistent(register, edits)
    connection.execute(update(changes).filter_by(id=number).values(undo=None))
    _after_undoing(connection, edits)
    about = connection.execute(select(*audit.c["patient", "device"]).filter_by(change=number).distinct())
    own = register.record(
        *(LogEntry("undid", patient, device, f"change {number}") for patient, device in about)
    )
    return " ".join([f"Change {number} is undone.", moves.in_words(own), *_not_undone(edits)])


def cancel(register: Register, device: str, first: date) -> str:
    """Take back the assignment, or the end of one, that a device has from a day."""
    if (number := dated_change(register.connection, device, first)) is not None:
        return undo(register, number)
    # It was made under an earlier release, which kept no record of what it replaced.
    for each in timeline(stores_of(register.connection, device)):
        if each.stay.first_day == first and each.stay.patient:
            return assign_stay(register, device, each.name, None)
        if each.stay.first_day == first and each.stay.ended_for:
            return assign_stay(register, device, each.name, each.stay.ended_for)
    if register.connection.scalar(select(expected.c.patient).filter_by(device=device, first_day=str(first))):
        return unassign(register, device, first)
    raise InputError(f"{device} has no assignment from {first}; `laughline clinic devices` lists them")


def _not_undone(edits: list[Edit]) -> Iterator[str]:
    """Say what a change has done outside the register, which undoing it leaves."""
    for edit in edits:
        if edit.table == retirements.name and edit.after:
            name = edit.after["device"]
            yield f"If its login was revoked, run `laughline clinic add-device {name}` and join it again."
        if _is_stop(edit):
            yield "If their device has ended their consents already, they must agree again there."


def _is_stop(edit: Edit) -> bool:
    return bool(edit.before and edit.after and edit.after.get("stopped_at") and not edit.before["stopped_at"])


def _devices(register: Register, edits: list[Edit]) -> set[str]:
    rows = [row for edit in edits for row in edit.rows]
    holding = select(stores.c.device).where(stores.c.id.in_({row["store"] for row in rows if "store" in row}))
    return {*register.connection.scalars(holding), *(row["device"] for row in rows if "device" in row)}


def _reverse(register: Register, edit: Edit, number: int) -> None:
    table, row = schema.metadata.tables[edit.table], edit.after or edit.before or {}
    stored = register.stored(table, row)
    if stored and "former_codes" in row:  # a code that was corrected meanwhile stays so
        for each in edit.rows:
            each["former_codes"] = stored["former_codes"]
    if (stored and {name: stored[name] for name in row}) != edit.after:
        raise InputError(
            f"what change {number} did has been changed again since; undo the later change first"
        )
    if edit.before is None:
        register.delete(table, **key_of(table, row))
    else:
        register.put(table, **edit.before)


def _drop_later_links(register: Register, edits: list[Edit]) -> None:
    """Unlink whoever was linked to a patient because the stay was thought to be theirs."""
    restored = [key_of(links, edit.before) for edit in edits if edit.table == links.name and edit.before]
    for edit in edits:
        if edit.table != stays.name or edit.after is None:
            continue
        stay, lost_by = register.stored(stays, edit.after), edit.after["patient"]
        for row in (
            register.connection.execute(select(links).filter_by(**key_of(stays, edit.after))).mappings().all()
        ):
            is_to_former_patient = stay and lost_by not in ("", stay["patient"]) and row["patient"] == lost_by
            is_mistaken = stay is None or is_to_former_patient
            if is_mistaken and key_of(links, dict(row)) not in restored:
                register.delete(links, **row)


def _require_consistent(register: Register, edits: list[Edit]) -> None:
    """Refuse to bring back a patient who is gone, to remove one who is in use, or to give one two people."""
    connection = register.connection
    for code in {edit.before.get("patient") for edit in edits if edit.before} - {None, ""}:
        require_patient(connection, str(code))
    in_use = {
        code
        for table in (stays, links, expected, ratings, treatments)
        for code in connection.scalars(select(table.c.patient))
    }
    for edit in edits:
        if (
            edit.table == patients.name
            and edit.before is None
            and edit.after
            and edit.after["code"] in in_use
        ):
            raise InputError(
                f"{edit.after['code']} has a device, a person or a score by now; undo those first"
            )
        if edit.table == links.name and edit.before and edit.before["patient"] and edit.before["confirmed"]:
            same = {name: edit.before[name] for name in ("store", "since", "patient")}
            if len(connection.execute(select(links).filter_by(**same)).all()) > 1:
                raise InputError(f"{same['patient']} is linked to another person by now; undo that first")


def _after_undoing(connection: Connection, edits: list[Edit]) -> None:
    """Have the patients judged again. If a stop was undone, ask their devices for what was refused."""
    rows = [edit.before or edit.after or {} for edit in edits if edit.before or edit.table != patients.name]
    mark_changed(connection, [], {row.get("patient") or row.get("code", "") for row in rows})
    for edit in edits:
        if edit.after and _is_stop(edit):
            devices = devices_of(connection, edit.after["code"])
            mark_changed(connection, devices)
            ask_again(
                connection, [store.sender for store in read_stores(connection, stores.c.device.in_(devices))]
            )
