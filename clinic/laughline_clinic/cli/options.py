"""What the `clinic` commands share."""

import getpass
import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from laughline.host.settings import Settings
from laughline.terminal.days import parse_day
from laughline.terminal.options import database_option, settings_options
from laughline_clinic.db.connection import open_clinic

Command = Callable[..., None]
first_option = click.option(
    "--from",
    "first",
    type=parse_day,
    required=True,
    metavar="DATE",
    help="The first whole day, such as 2026-03-01.",
)


def with_clinic(*, create: bool = False) -> Callable[[Command], Command]:
    """Add --database, and pass the command the open database as `engine`."""

    def decorate(command: Command) -> Command:
        @database_option
        @settings_options
        @wraps(command)
        def opened(database: str | None, settings: Settings, **options: Any) -> None:
            with open_clinic(database or settings.clinic_database, create=create) as engine:
                command(engine, **options)

        return opened

    return decorate


def operator() -> str:
    """Name, for the log, whoever runs a command."""
    return f"{os.environ.get('SUDO_USER') or getpass.getuser()} (command line)"
