"""Checks the state folder that a device's command was given."""

from contextlib import suppress

import click

from laughline.data.errors import InputError
from laughline.device.store.database import require_state
from laughline.host.settings import Settings


def warn_if_no_state(settings: Settings) -> None:
    """Warn of a folder that may be mistyped. It is not refused, since it may be a new device's."""
    try:
        with suppress(PermissionError):  # each command has its own advice for that
            if settings.state_dir is not None:
                require_state(settings.state_path)
    except InputError as error:
        click.echo(f"laughline: {error}", err=True)
