"""`laughline join` and `leave`."""

from pathlib import Path

import click

from laughline.device.sync.connecting import connect, disconnect
from laughline.device.system import installation
from laughline.host.settings import Settings
from laughline.link.join_file import read_join_file
from laughline.terminal.options import PATH, settings_options


@click.command()
@click.argument("file", type=PATH)
@click.option("--keep-data", is_flag=True, help="Send what it heard under another name, in this same home.")
@settings_options
def join(file: Path, keep_data: bool, settings: Settings) -> None:
    """Join a clinic, with the FILE that its `laughline clinic add-device` wrote."""
    connect(join_file := read_join_file(file), settings, keep_data=keep_data)
    is_service = installation.is_service(settings)
    sending = "It now sends each hour." if is_service else "Keep `laughline sync` running, to send each hour."
    click.echo(f"Joined {join_file.broker} as {join_file.username}, and the clinic has answered. {sending}")
    click.echo(f"{click.format_filename(file)} holds this device's password, so delete it now.")


@click.command()
@click.confirmation_option("--yes", "-y", prompt="Stop sending to the clinic?", help="Do not ask first.")
@settings_options
def leave(settings: Settings) -> None:
    """Stop sending to the clinic, and undo its rollouts. The clinic keeps what it has."""
    was_told = disconnect(settings)
    click.echo("This device has left its clinic.")
    if not was_told:
        click.echo(
            "! The clinic could not be reached. If anyone has withdrawn consent lately, tell it yourself."
        )
