"""The `laughline clinic` commands that set up the broker, add and retire devices, and roll out to them."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

import click
from sqlalchemy import Connection

from laughline.data.period import today
from laughline.data.wording import count, day_name, listed, printable
from laughline.host.settings import SYSTEM_SETTINGS, Settings
from laughline.link.sent_settings import SENT_SETTINGS
from laughline.terminal.days import parse_day
from laughline.terminal.options import (
    PATH,
    database_option,
    echo_json,
    json_option,
    root_option,
    settings_options,
)
from laughline_clinic.cli.options import change, first_option, open_database, operator, yes_option
from laughline_clinic.db import audit
from laughline_clinic.db.connection import writing
from laughline_clinic.fleet.logins import BROKER_FOLDER, CONFIGURATION_FILE, mosquitto_program
from laughline_clinic.register import assigning
from laughline_clinic.register.changes import Register

_MAX_NAMED = 5  # devices in one line


def _clinic_options(command: Callable[..., None]) -> Callable[..., None]:
    return database_option(settings_options(command))


@contextmanager
def _changing(settings: Settings, database: str | None) -> Iterator[Connection]:
    with (
        open_database(database, settings) as engine,
        writing(engine) as connection,
    ):
        yield connection


@click.command()
@click.option("--host", metavar="NAME", help="The name or address by which devices reach this computer.")
@click.option("--port", type=click.IntRange(1, 65_535), metavar="N", help="The broker's; 8883 by default.")
@click.option(
    "--dir", "folder", type=PATH, metavar="DIR", help="Put all in one folder, and install no service."
)
@database_option
@root_option
def setup(host: str | None, port: int | None, folder: Path | None, database: str | None, root: Path) -> None:
    """Set up the broker, its certificate, the database and the services. Run it again after an upgrade."""
    from laughline_clinic.fleet.setup import SetupOptions, set_up_folder, set_up_system, setup_dir

    options = SetupOptions(host, port, database)
    if folder is None:
        settings = set_up_system(options, root=root.resolve())
        assert settings.fleet is not None
        click.echo(
            f"The clinic is set up, and its settings are in {SYSTEM_SETTINGS}.\n"
            f"Let devices reach {settings.clinic.host} on TCP port {settings.fleet.port}. Next:\n"
            "  sudo laughline clinic add-user NAME\n"
            "  sudo laughline clinic add-device home-001 --out home-001.json"
        )
        return
    folder = setup_dir(set_up_folder(folder, options))
    broker = [mosquitto_program("mosquitto"), "-c", str(folder / BROKER_FOLDER / CONFIGURATION_FILE)]
    own = ["--settings", str(folder / SYSTEM_SETTINGS.name)]
    click.echo("The clinic is set up. Keep these running:")
    for command in (broker, ["laughline", "collect", *own], ["laughline", "clinic", "serve", *own]):
        click.echo(f"  {shlex.join(command)}")
    click.echo(f"For backups, run `{shlex.join(['laughline', 'clinic', 'nightly', *own])}` each night.")


@click.command("add-device")
@click.argument("name")
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The file to take to the device.")
@click.option("--again", is_flag=True, help="Replace this device's login, as when its file is lost.")
@_clinic_options
def add_device(name: str, out: Path, again: bool, database: str | None, settings: Settings) -> None:
    """Make a device's login, and write the file that `laughline join` takes."""
    from laughline_clinic.fleet.devices import give_login
    from laughline_clinic.fleet.setup import setup_dir

    setup_dir(settings)
    with _changing(settings, database) as connection:
        give_login(connection, settings, name, out, again=again)
        audit.record(connection, operator(), "gave a login", device=name)
    shown = click.format_filename(out)
    click.echo(f"Wrote {shown}. It holds the password of {name}, so delete every copy once it is used.")
    click.echo(f"On the device: sudo laughline join {shlex.quote(out.name)}")


@click.command()
@click.argument("device")
@click.option(
    "--from", "first", type=parse_day, metavar="DATE", help="Its first day out of use; by default, tomorrow."
)
@_clinic_options
def retire(device: str, first: date | None, database: str | None, settings: Settings) -> None:
    """Revoke a device's login now, and end its assignment. The clinic keeps what it has sent."""
    from laughline_clinic.fleet.devices import revoke_login

    first = first or today() + timedelta(1)
    with _changing(settings, database) as connection:
        assigning.retire(Register(connection, operator()), device, first)
        is_revoked = revoke_login(connection, settings, device)
    click.echo(_retired(device, first, is_revoked, settings))


@click.command()
@click.argument("old")
@click.argument("new")
@first_option
@yes_option
@_clinic_options
def replace(old: str, new: str, first: date, yes: bool, database: str | None, settings: Settings) -> None:
    """Give the OLD device's patient the NEW one, and retire the old."""
    from laughline_clinic.fleet.devices import revoke_login

    def work(register: Register) -> str:
        said = assigning.replace_device(register, old, new, first)
        return f"{said} {_retired(old, first, revoke_login(register.connection, settings, old), settings)}"

    with open_database(database, settings) as engine:
        change(engine, work, yes=yes)


def _retired(device: str, first: date, is_revoked: bool, settings: Settings) -> str:
    said = f"{device} is retired from {day_name(first)}."
    if is_revoked:
        return (
            f"{said} Its login is revoked. Anything that it has not sent can still come on a USB stick. "
            "It will hear of no withdrawal from now on, so collect and erase it."
        )
    if settings.clinic.setup_dir is None:
        return (
            f"{said} If it has a login on a broker set up by hand, remove that: mosquitto_passwd "
            f"-D FILE {device}"
        )
    return said


@click.command("roll-out")
@click.option(
    "--model", type=PATH, metavar="DIR", help="A folder that `laughline train` or `validate` wrote."
)
@click.option("--setting", metavar="KEY=VALUE", help=f"One of {', '.join(SENT_SETTINGS)}.")
@click.option("--device", "names", multiple=True, metavar="NAME", help="To this device; repeat it for more.")
@click.option("--all", "to_all", is_flag=True, help="To every device, and to those added later.")
@_clinic_options
def roll_out(
    model: Path | None,
    setting: str | None,
    names: tuple[str, ...],
    to_all: bool,
    database: str | None,
    settings: Settings,
) -> None:
    """Send a model or a setting. Each device takes it at its next contact."""
    from laughline_clinic.fleet import rollouts
    from laughline_clinic.fleet.setup import signing_key

    if (model is None) == (setting is None) or (setting is not None and "=" not in setting):
        raise click.UsageError("give either --model DIR or --setting KEY=VALUE")
    if to_all == bool(names):
        raise click.UsageError("give either --device NAME or --all")
    key, devices = signing_key(settings), None if to_all else names
    with _changing(settings, database) as connection:
        if model is not None:
            number, warnings = rollouts.roll_out_model(connection, key, model, devices)
        else:
            name, _, value = str(setting).partition("=")
            number = rollouts.roll_out_setting(connection, key, name.strip().lower(), value.strip(), devices)
            warnings = []
        whom = "all devices" if to_all else listed(names)
        audit.record(connection, operator(), "rolled out", detail=f"rollout {number}, to {whom}")
    for warning in warnings:
        click.echo(printable(f"! {warning}"))
    click.echo(f"Rollout {number} goes to {whom}. `laughline clinic rollouts` shows how far it has got.")


@click.command("roll-back")
@click.argument("rollout", type=int)
@click.option(
    "--device", "names", multiple=True, metavar="NAME", help="On this device alone; repeat it for more."
)
@_clinic_options
def roll_back(rollout: int, names: tuple[str, ...], database: str | None, settings: Settings) -> None:
    """Take a rollout back, by its number. Each device returns to what it had before."""
    from laughline_clinic.fleet import rollouts
    from laughline_clinic.fleet.setup import signing_key

    key = signing_key(settings)
    with _changing(settings, database) as connection:
        devices = rollouts.roll_back(connection, key, rollout, names or None)
        audit.record(connection, operator(), "rolled back", detail=f"rollout {rollout}, on {_named(devices)}")
    click.echo(f"Rollout {rollout} is taken back from {_named(devices)}.")


@click.command("rollouts")
@json_option
@_clinic_options
def list_rollouts(as_json: bool, database: str | None, settings: Settings) -> None:
    """List each rollout, and its state on each device."""
    from laughline_clinic.fleet import rollouts

    with (
        open_database(database, settings) as engine,
        engine.connect() as connection,
    ):
        found = [each for own in rollouts.device_rollouts(connection).values() for each in own]
    grouped: dict[tuple[int, str], dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for each in sorted(found, key=lambda each: each.id):
        grouped[each.id, each.what][each.state, each.note].append(each.device)
        if as_json:
            echo_json(each)
    if as_json:
        return
    for (number, what), states in grouped.items():
        click.echo(printable(f"Rollout {number}: {what}"))
        for (state, note), devices in states.items():
            click.echo(f"  {state}: {_named(devices)}. {note}".rstrip())
    if not found:
        click.echo("Nothing has been rolled out to any device.")


def _named(devices: list[str]) -> str:
    if len(devices) > _MAX_NAMED:
        return listed([*devices[: _MAX_NAMED - 1], count(len(devices) - _MAX_NAMED + 1, "other")])
    return listed(devices) if devices else "no device"


DEVICE_COMMANDS = (setup, add_device, retire, replace, roll_out, roll_back, list_rollouts)
