"""`laughline backup` and `restore`."""

import time
from pathlib import Path

import click

from laughline.data.errors import InputError
from laughline.device.store.backup import restore_backup, write_backup
from laughline.device.store.database import holds_state, require_state
from laughline.host.settings import Settings
from laughline.models.install import install
from laughline.screening.screener import verify_any_kind
from laughline.terminal.options import PATH, settings_options


@click.command()
@click.option("--out", type=PATH, required=True, metavar="FILE.zip", help="The file to write.")
@settings_options
def backup(out: Path, settings: Settings) -> None:
    """Save the database and the installed models in one file that only you can read."""
    if out.suffix.lower() != ".zip" or not out.parent.is_dir():
        raise InputError(f"{out}: give a file that ends in .zip, in a folder that exists")
    require_state(settings.state_path)
    write_backup(settings.state_path, out)
    click.echo(f"Wrote {click.format_filename(out)}. It holds names and checks, so keep it private.")


@click.command()
@click.argument("file", type=PATH)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@settings_options
def restore(file: Path, yes: bool, settings: Settings) -> None:
    """Put a backup in place of what is stored. Anyone who has withdrawn since stays withdrawn."""
    state_dir = settings.state_path
    if holds_state(state_dir) and not yes:
        click.confirm(f"Replace everything stored in {state_dir}? This cannot be undone.", abort=True)
    restore_backup(file, state_dir, lambda folder: install(folder, state_dir, verify_any_kind), time.time())
    click.echo("Restored. The device goes on as the backup's home.")
