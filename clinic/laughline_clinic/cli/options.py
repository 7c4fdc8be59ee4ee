"""What the `clinic` commands share."""

import getpass
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any

import click
from sqlalchemy import Engine

from laughline.data.errors import InputError
from laughline.data.wording import printable
from laughline.host.settings import Settings
from laughline.terminal.days import parse_day
from laughline.terminal.options import database_option, settings_options
from laughline_clinic.db.connection import is_lost, open_clinic
from laughline_clinic.register.changes import ConfirmationError, Register, changing

Command = Callable[..., None]
first_option = click.option(
    "--from",
    "first",
    type=parse_day,
    required=True,
    metavar="DATE",
    help="The first day, such as 2026-03-01.",
)
yes_option = click.option(
    "--yes", "-y", is_flag=True, help="Go ahead even if it moves data between patients."
)


def open_database(
    database: str | None, settings: Settings, *, create: bool = False
) -> AbstractContextManager[Engine]:
    """Open the database that is named, or else that of the settings, with its ledger."""
    where = database or settings.clinic_database
    if create and is_lost(where, settings.state_path):  # an empty one would take what was withdrawn
        raise InputError(
            "the clinic's database is lost: its ledger is here, and it is not. Run `laughline clinic restore "
            "FILE` with the latest backup. If there is none, `laughline clinic setup` begins an empty one"
        )
    return open_clinic(where, create=create, state_dir=settings.state_path)


def with_clinic(*, create: bool = False) -> Callable[[Command], Command]:
    """Add --database, and pass the command the open database as `engine`."""

    def decorate(command: Command) -> Command:
        @database_option
        @settings_options
        @wraps(command)
        def opened(database: str | None, settings: Settings, **options: Any) -> None:
            with open_database(database, settings, create=create) as engine:
                command(engine, **options)

        return opened

    return decorate


def operator() -> str:
    """Name, for the log, whoever runs a command."""
    return f"{os.environ.get('SUDO_USER') or getpass.getuser()} (command line)"


def say(text: str) -> None:
    click.echo(printable(text))


def change(engine: Engine, work: Callable[[Register], str], *, yes: bool = False) -> None:
    """Make a change and print its account.

    If it needs a yes, ask with the database unlocked, and try again.
    """
    agreed: list[str] = []
    while True:
        try:
            with changing(engine, operator(), agreed=yes or agreed, attended=sys.stdin.isatty()) as register:
                said = work(register)
        except ConfirmationError as question:
            if not sys.stdin.isatty():
                raise InputError(f"{question} Nothing was changed; to go ahead, add --yes") from None
            click.confirm(printable(f"{question} Go ahead?"), abort=True)
            agreed.append(str(question))
        else:
            say(said)
            return
