"""`clinic restore`: puts a backup in the clinic's place, in one transaction, while the services run."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, inspect, select, update

from laughline.data.errors import InputError
from laughline.data.period import today
from laughline.data.wording import day_name
from laughline.host.settings import SYSTEM_SETTINGS, Settings, load_settings
from laughline_clinic.db import audit, schema
from laughline_clinic.db.connection import (
    DamagedError,
    database_errors,
    database_name,
    ledger_stem,
    make_engine,
    open_clinic,
    sqlite_file,
    writing,
)
from laughline_clinic.db.copying import copy_stores, replace_rows
from laughline_clinic.db.identity import lineage, moved_id, origin, restored_id
from laughline_clinic.db.ledger import Ledger, kept_ledgers, read_ledger
from laughline_clinic.fleet import logins, rollouts
from laughline_clinic.fleet.setup import setup_dir, signing_key
from laughline_clinic.maintenance import advice, decisions, keys, nightly
from laughline_clinic.maintenance.backup_file import BACKED_UP, Backup, copied, unpacked
from laughline_clinic.register.changes import Register
from laughline_clinic.register.erasure import forget_overviews
from laughline_clinic.register.retention import enforce_retention
from laughline_clinic.register.stays import read_stores
from laughline_clinic.register.withdrawal import add_to_do


class Restored(NamedTuple):
    when: str  # the backup was made, in words
    is_complete: bool  # this computer knew all that was decided since
    replaced: Path | None  # a backup of what was here
    to_do: list[str]


def restore(
    file: Path, database: str | None, settings: Settings, who: str, now: float, confirm: Callable[[str], None]
) -> Restored:
    """Restore a backup. Nothing is changed until it has been checked, and `confirm` has returned."""
    where = database or settings.clinic_database
    with unpacked(file) as backup:
        is_expected = database or settings.is_clinic or _kept_ledgers(backup, where, settings)
        if keys.holds_keys(backup.folder) and not is_expected:  # no withdrawal would reach such a copy
            raise InputError(
                f"no clinic is set up in {settings.state_path}. Give the clinic's --settings, or first run "
                "`laughline clinic setup`. Nothing was changed"
            )
        made = datetime.fromtimestamp(backup.made_at).astimezone()
        when = f"{day_name(made.date())}, {made:%H:%M}"
        replaced, its_ledger = _make_room(file, backup, where, settings, now, lambda: confirm(when))
        with open_clinic(where, state_dir=settings.state_path) as engine, writing(engine) as target:
            live = read_ledger(target)
            known = [live, *_kept_ledgers(backup, where, settings)]
            later = [each for each in known if decisions.follows(each, backup.ledger)]
            latest = max(later, key=lambda each: each.logged_at, default=None)
            is_intact = latest is live  # so it holds all that came since, and nothing that was withdrawn
            with backup.engine.begin() as draft:
                is_complete = _catch_up(Register(draft, who), backup.ledger, latest, known)
                if is_intact:
                    copy_stores(draft, target, _ended_stores(target))
                is_new_setup = _restore_keys(draft, backup, settings)
                if is_new_setup:
                    settings = load_settings(setup_dir(settings) / SYSTEM_SETTINGS.name)
                draft.execute(delete(schema.retention))  # or it would count on from the backup's day
                enforce_retention(draft, settings.clinic.retention_days, now)
                for_clinicians = advice.for_clinicians(when, is_complete=is_complete)
                _record(draft, who, backup, when, for_clinicians)
                replace_rows(target, draft)
            to_do = advice.for_technician(
                target, backup, settings, is_complete=is_complete, is_new_setup=is_new_setup
            )
            to_do += advice.on_missing_data(target, backup, is_intact=is_intact)
            restored = read_ledger(target)
    if replaced and lineage(its_ledger.clinic) != lineage(restored.clinic):
        replaced = nightly.take_over(settings, its_ledger, restored)[replaced]
    if settings.is_clinic and (is_new_setup or where == settings.clinic_database):
        keys.set_up_again(settings)
    return Restored(
        when, is_complete, replaced, [*to_do, f"Clinicians will read in the queue: {for_clinicians}"]
    )


def _record(draft: Connection, who: str, backup: Backup, when: str, for_clinicians: str) -> None:
    """Log the backup, which was made before its own entry, and the restore. Tell the clinicians."""
    draft.execute(insert(schema.audit).values(at=int(backup.made_at), who=who, action=BACKED_UP))
    audit.record(draft, who, "restored a backup", detail=f"of {when}")
    add_to_do(draft, "after_restore", for_clinicians, today())


def _kept_ledgers(backup: Backup, where: str, settings: Settings) -> list[Ledger]:
    return kept_ledgers(ledger_stem(where, settings.state_path), backup.ledger.clinic, settings.state_path)


def _make_room(
    file: Path, backup: Backup, where: str, settings: Settings, now: float, confirm: Callable[[], None]
) -> tuple[Path | None, Ledger]:
    """Back up what is here, and return where, with its ledger. A damaged database is then emptied."""
    with ExitStack() as scratch:
        copy, live = _copy_of_live(where, scratch)
        kept = _kept_ledgers(backup, where, settings)
        if not kept and _is_other_clinic(backup, live, settings):
            raise InputError(
                f"{file}: it is another clinic's backup, and this clinic is in use. Restore it where a "
                "clinic has just been set up. Nothing was changed"
            )
        confirm()
        replaced, latest = None, live or max(kept, key=lambda each: each.logged_at, default=backup.ledger)
        if copy and (live is None or _is_in_use(live)):
            replaced = nightly.save(copy, latest, settings, now, is_replaced=True)
    if live is None:
        _empty(where)
    return replaced, latest


def _copy_of_live(where: str, scratch: ExitStack) -> tuple[Path | None, Ledger | None]:
    """Return a copy of the database, and its ledger. Of a damaged one there is only its SQLite file."""
    file = sqlite_file(where)
    if file and not (file.exists() and file.stat().st_size):
        return None, None
    try:
        with open_clinic(where, create=False) as engine:
            return scratch.enter_context(copied(engine))
    except DamagedError:
        return file, None


def _is_in_use(ledger: Ledger) -> bool:
    return any(ledger.rows(table) for table in (schema.patients, schema.stores, schema.plans))


def _is_other_clinic(backup: Backup, live: Ledger | None, settings: Settings) -> bool:
    """Whether a backup has neither the id nor the keys of a clinic that has patients or devices."""
    if live and origin(live.clinic) == origin(backup.ledger.clinic):
        return False
    if settings.is_clinic:
        if keys.has_same_keys(backup.folder, setup_dir(settings)):
            return False
        if logins.read_logins(setup_dir(settings)).keys() - {logins.COLLECTOR}:
            return True
    return live is not None and _is_in_use(live)


def _empty(where: str) -> None:
    if (file := sqlite_file(where)) is not None:
        file.with_name(f"{file.name}-journal").unlink(missing_ok=True)
        if file.exists():
            os.truncate(file, 0)  # in place, so that it keeps its owner
        return
    engine = make_engine(where, create=True)
    with database_errors(engine), engine.begin() as connection:
        present = schema.metadata.tables.keys() & inspect(connection).get_table_names()
        if present and not present & {schema.study_events.name, schema.rollout_devices.name}:
            raise InputError(f"{database_name(engine)}: it holds another program's tables; name an empty one")
        if present:
            connection.exec_driver_sql(f"DROP TABLE IF EXISTS {', '.join(present)}, alembic_version")
    engine.dispose()


def _catch_up(register: Register, then: Ledger, latest: Ledger | None, known: list[Ledger]) -> bool:
    """Do again what was decided after the backup, and renew its id. Return whether all of that was known.

    `known` holds all of this computer's ledgers, and `latest` is the last of them that follows the backup.
    """
    draft = register.connection
    if latest:
        decisions.carry_over(register, latest, then)
    for each in known:  # as from a database that began empty after a loss
        decisions.withdraw_again(register, each)
    new_id = restored_id(latest.clinic) if latest else moved_id(then.clinic, then.logged_at)
    draft.execute(update(schema.clinic).values(id=new_id))
    forget_overviews(draft, draft.scalars(select(schema.overviews.c.name)).all(), [])
    return lineage(new_id) == lineage(then.clinic)


def _ended_stores(connection: Connection) -> list[int]:
    """Return the stores that will never be sent again, since their device was erased or retired."""
    retired = set(connection.scalars(select(schema.retirements.c.device)))
    stores = read_stores(connection, with_stays=False)
    newest = {store.sender: store.id for store in stores}
    return [store.id for store in stores if store.id != newest[store.sender] or store.device in retired]


def _restore_keys(draft: Connection, backup: Backup, settings: Settings) -> bool:
    """Put back the keys, and let devices that were added since take rollouts. Return whether all were new."""
    if not (settings.is_clinic and keys.holds_keys(backup.folder)):
        return False
    planned = set(draft.scalars(select(schema.plans.c.device)))
    retired = set(draft.scalars(select(schema.retirements.c.device))) - planned
    is_new_setup = keys.put_back(backup.folder, settings, retired)
    added = logins.read_logins(setup_dir(settings)).keys() - logins.read_logins(backup.folder).keys()
    for name in sorted(added - planned):
        rollouts.admit(draft, signing_key(settings), name)
    return is_new_setup
