"""The `clinic` commands of the web app and the e-mail."""

import secrets
import sys
import time
from pathlib import Path

import click
from sqlalchemy import Engine

from laughline.data.period import today
from laughline.data.wording import printable
from laughline.host.logs import start_logging
from laughline.host.settings import LOOPBACK, WEB_PORT, Settings
from laughline.terminal.options import database_option, settings_options
from laughline_clinic.cli.options import open_database, operator, with_clinic
from laughline_clinic.db.connection import open_clinic, writing
from laughline_clinic.review.overviews import refresh
from laughline_clinic.review.queue import queue
from laughline_clinic.web import users as accounts


class _FinalError(click.ClickException):
    exit_code = 3  # after which laughline-mail.service does not try again


@click.command()
@click.option("--port", type=click.IntRange(0, 65_535), default=WEB_PORT, show_default=True, metavar="N")
@click.option(
    "--host", default=LOOPBACK, show_default=True, help="Any other address needs TLS in front of it."
)
@database_option
@settings_options
def serve(port: int, host: str, database: str | None, settings: Settings) -> None:
    """Serve the clinic's web app."""
    from laughline_clinic.web import server

    start_logging()
    with open_database(database, settings, create=True) as engine:
        server.serve(
            engine,
            host,
            port,
            url=settings.clinic.url,
            announce=lambda url: click.echo(f"The clinic is at {url}"),
        )


@click.command("add-user")
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(accounts.ROLES, case_sensitive=False),
    help="By default, the one that they have, or else clinician.",
)
@with_clinic(create=True)
def add_user(engine: Engine, name: str, role: str | None) -> None:
    """Give someone a login, or a new password. It is asked for, or read from standard input."""
    if sys.stdin.isatty():
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    with writing(engine) as connection:
        said = accounts.add_user(connection, operator(), name, password, role)
    click.echo(printable(said))


@click.command("remove-user")
@click.argument("name")
@with_clinic()
def remove_user(engine: Engine, name: str) -> None:
    """End someone's login at once."""
    with writing(engine) as connection:
        accounts.remove_user(connection, operator(), name)


@click.command()
@with_clinic()
def users(engine: Engine) -> None:
    """List who may log in."""
    with engine.connect() as connection:
        for user in accounts.list_users(connection):
            click.echo(f"{user.name}: {user.role}")


@click.command()
@database_option
@settings_options
def mail(database: str | None, settings: Settings) -> None:
    """Send the daily e-mail, if the settings have a [mail] section."""
    from laughline_clinic.review.mail import RecipientsError, send_counts

    if settings.mail is None:
        click.echo("No e-mail was sent: the settings have no [mail] section.")
        return
    with open_database(database, settings) as engine:
        refresh(engine, time.time())
        with engine.connect() as connection:
            queued = queue(connection, today())
    try:
        send_counts(settings.mail, settings.clinic.url or f"http://{LOOPBACK}:{WEB_PORT}/", queued)
    except RecipientsError as error:
        raise _FinalError(printable(str(error))) from error


WEB_COMMANDS = serve, add_user, remove_user, users, mail


def demo_clinic(out: Path, port: int) -> None:
    """Serve a simulated cohort. Its database is kept, so a later run goes on from what was done."""
    from laughline_clinic.cli.demonstration import fill
    from laughline_clinic.web import server

    path, password = out / "simulated-clinic.db", secrets.token_urlsafe(9)
    with open_clinic(str(path)) as engine:
        fill(engine, time.time())
        with writing(engine) as connection:
            for role in accounts.ROLES:
                accounts.add_user(connection, operator(), role, password, role)

        def announce(url: str) -> None:
            click.echo(f"A simulated clinic is at {url}, until you press Ctrl-C.")
            click.echo(f"Log in as {' or '.join(accounts.ROLES)}, with this run's password: {password}")
            click.echo(f"To explore it: laughline clinic flags --database {click.format_filename(path)}")

        server.serve(engine, LOOPBACK, port, url=None, announce=announce)
