"""`laughline clinic release`."""

import os
import sys
from pathlib import Path

import click

from laughline.data.errors import InputError
from laughline.data.wording import listed
from laughline.host import services
from laughline.host.settings import Settings
from laughline.terminal.options import PATH, settings_options
from laughline_clinic.cli.options import open_database, operator, say
from laughline_clinic.db import audit
from laughline_clinic.db.connection import writing
from laughline_clinic.fleet import logins, repository


@click.command()
@click.argument("folder", type=PATH)
@click.option("--device", "names", multiple=True, metavar="NAME", help="To this device; repeat it for more.")
@click.option("--all", "to_all", is_flag=True, help="To every device, and to those added later.")
@settings_options
def release(folder: Path, names: tuple[str, ...], to_all: bool, settings: Settings) -> None:
    """Offer the signed release in FOLDER. Devices that take upgrades install it the next night."""
    from laughline_clinic.fleet.setup import is_installed, setup_dir

    if to_all == bool(names):
        raise click.UsageError("give either --device NAME or --all")
    if not is_installed(settings) or settings.fleet is None:
        raise InputError("releases need a clinic that `laughline clinic setup` has installed as services")
    services.require_installable()
    known = logins.read_logins(setup_dir(settings))
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"no device has a login as {listed(unknown)}; see `laughline clinic devices`")
    os.umask(0o022)  # the server is a user of its own
    whom = "all devices" if to_all else listed(names)
    with open_database(None, settings) as engine:
        version = repository.offer(folder, None if to_all else names, repository.FOLDER)
        with writing(engine) as connection:
            audit.record(connection, operator(), repository.RELEASED, detail=f"{version}, to {whom}")
    repository.start_server(settings, Path("/"), Path(sys.prefix))
    port = services.repository_port(settings.fleet.port)
    say(f"{version} is offered to {whom}. Let devices reach {settings.clinic.host} on TCP port {port}.")
