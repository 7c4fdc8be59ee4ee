"""`laughline join` and `leave`."""

from pathlib import Path

import click

from laughline.data.errors import InputError, LaughlineError
from laughline.device.sync import joining
from laughline.device.sync.sender import send_withdrawals
from laughline.device.system import installation
from laughline.host import services
from laughline.host.settings import Settings
from laughline.link.join_file import read_join_file
from laughline.link.transport import Account
from laughline.terminal.options import PATH, settings_options

_WAIT_S = 30


@click.command()
@click.argument("file", type=PATH)
@click.option("--keep-data", is_flag=True, help="Send what it heard under another name, in this same home.")
@settings_options
def join(file: Path, keep_data: bool, settings: Settings) -> None:
    """Join a clinic, with the FILE that its `laughline clinic add-device` wrote."""
    join_file, is_service = read_join_file(file), installation.is_service(settings)
    if is_service:
        services.require_installable()
    settings = joining.join(join_file, settings, keep_data=keep_data)
    fault = _tell_clinic(settings)
    if is_service:
        installation.install([installation.SYNC], microphone=None)
    if fault:
        raise LaughlineError(
            f"this device is set up as {join_file.username}, but the clinic has not answered ({fault}). "
            "Nothing is lost meanwhile; `laughline doctor` tries again"
        )
    sending = "It now sends each hour." if is_service else "Keep `laughline sync` running, to send each hour."
    click.echo(f"Joined {join_file.broker} as {join_file.username}, and the clinic has answered. {sending}")
    click.echo(f"{click.format_filename(file)} holds this device's password, so delete it now.")


@click.command()
@click.confirmation_option("--yes", "-y", prompt="Stop sending to the clinic?", help="Do not ask first.")
@settings_options
def leave(settings: Settings) -> None:
    """Stop sending to the clinic, and undo its rollouts. The clinic keeps what it has."""
    if not joining.has_joined(settings.state_path):
        raise InputError(
            "this device has joined no clinic; if its settings have a [fleet] section, remove that"
        )
    if is_service := installation.is_service(settings):
        installation.remove_sync()
    fault = _tell_clinic(settings)  # the last chance for a withdrawal
    joining.leave(settings.state_path)
    if is_service:
        installation.install([], microphone=None)  # so that the touch page no longer speaks of a clinic
    click.echo("This device has left its clinic.")
    if fault:
        click.echo(
            "! The clinic could not be reached. If anyone has withdrawn consent lately, tell it yourself."
        )


def _tell_clinic(settings: Settings) -> str | None:
    try:
        send_withdrawals(settings, Account(settings), wait_s=_WAIT_S)
    except (LaughlineError, OSError) as error:
        return str(error)
    return None
