"""The `laughline clinic` commands that back up, restore, and end a study."""

import sys
import time
from pathlib import Path

import click
from sqlalchemy import Engine

from laughline.data.errors import InputError
from laughline.data.wording import count, day_name
from laughline.host.settings import Settings
from laughline.terminal.options import PATH, database_option, settings_options
from laughline_clinic.cli.options import open_database, operator, say, with_clinic
from laughline_clinic.db import audit
from laughline_clinic.db.connection import overwrite_deleted_rows, writing
from laughline_clinic.register.retention import enforce_retention


@click.command()
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The file to write.")
@database_option
@settings_options
def backup(out: Path, database: str | None, settings: Settings) -> None:
    """Save the database, keys and settings in one file that only you can read. The clinic may be running."""
    from laughline_clinic.maintenance.backup_file import (
        copied,
        log_backup,
        pack,
        require_keys,
        require_writable,
    )

    require_writable(out)
    require_keys(settings)
    with open_database(database, settings) as engine:
        with copied(engine) as (copy, _):
            pack(copy, settings, out)
        log_backup(engine, operator())
    held = "and the clinic's keys" if settings.is_clinic else "(and no keys, as no clinic is set up here)"
    say(f"Wrote {click.format_filename(out)}. It holds patients' data {held}, so keep it private.")


@click.command("nightly")
@database_option
@settings_options
def nightly_backup(database: str | None, settings: Settings) -> None:
    """Apply any retention limit, back up to the folder of backups, and delete the old ones there."""
    from laughline_clinic.maintenance import nightly
    from laughline_clinic.maintenance.backup_file import copied, log_backup, require_keys

    with open_database(database, settings) as engine:
        with writing(engine) as connection:
            expired = enforce_retention(connection, settings.clinic.retention_days, time.time())
        overwrite_deleted_rows(engine)  # those of withdrawals and discards too
        if expired is not None:
            say(f"Erased {count(expired.rows, 'row')} from before {day_name(expired.first_day)}.")
        require_keys(settings)
        with copied(engine) as (copy, ledger):
            out = nightly.save(copy, ledger, settings, time.time())
        log_backup(engine, operator())
    pruned = nightly.prune(settings, out, ledger)
    say(f"Wrote {click.format_filename(out)}, and deleted {count(pruned, 'older backup')}.")


@click.command()
@click.argument("file", type=PATH)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@database_option
@settings_options
def restore(file: Path, yes: bool, database: str | None, settings: Settings) -> None:
    """Put a backup in the clinic's place. Devices then send what it lacks."""
    from laughline_clinic.maintenance import restoring

    def confirm(when: str) -> None:
        lost = "Later patients' details, scores, reviews and entries in the log are lost."
        question = f"This takes the clinic back to {when}. {lost}"
        if not yes and not sys.stdin.isatty():
            raise InputError(f"{question} Nothing was changed; to go ahead, add --yes")
        if not yes:
            click.confirm(f"{question} Go ahead?", abort=True)

    done = restoring.restore(file, database, settings, operator(), time.time(), confirm)
    say(f"Restored the backup of {done.when}. Each device sends what is missing at its next contact.")
    if done.replaced is not None:
        say(f"What was here is saved in {click.format_filename(done.replaced)}.")
    if done.is_complete:
        say("Logins, withdrawals, assignments, retired devices and rollouts stay as they last were.")
    else:
        say("This computer cannot know all that was decided since the backup, so check each of these.")
    for text in done.to_do:
        say(f"- {text}")


@click.command("end-study")
@click.option("--out", type=PATH, required=True, metavar="DIR", help="The new folder to write.")
@with_clinic()
def end_study(engine: Engine, out: Path) -> None:
    """Write a locked export: every table as it is now, read-only, with its dictionary and checksums."""
    from laughline_clinic.maintenance.study_export import SUMS_FILE, write_study_export

    written = write_study_export(engine, out, time.time())
    with writing(engine) as connection:
        audit.record(connection, operator(), "locked an export", detail=f"{SUMS_FILE} {written.digest}")
    say(f"Wrote {click.format_filename(out)}. {written.summary}")
    say(f"The log keeps the SHA-256 of its {SUMS_FILE}, which shows any later change: {written.digest}")


MAINTENANCE_COMMANDS = backup, nightly_backup, restore, end_study
