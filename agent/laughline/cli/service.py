"""`laughline service`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from laughline.device.listener.control import SYSTEM_STATE
from laughline.device.system import installation
from laughline.device.system.upgrades import choice, nightly, release
from laughline.device.system.upgrades.history import FOLDER
from laughline.device.system.upgrades.offers import clinic_repository, installed_version
from laughline.host import services
from laughline.host.files import locked
from laughline.host.logs import start_logging
from laughline.host.settings import SYSTEM_SETTINGS
from laughline.terminal.options import PATH, root_option


@click.group()
def service() -> None:
    """Install, upgrade or remove the systemd service."""


@service.command()
@click.option("--microphone", metavar="NAME", help="The microphone's name, or a part of it.")
@click.option("--kiosk", is_flag=True, help="Serve the touch page too.")
@click.option("--sync", is_flag=True, help="Send aggregates to the clinic too.")
@click.option(
    "--upgrades",
    "key",
    type=PATH,
    metavar="KEY",
    help="Take security updates, and releases that KEY has signed.",
)
@click.option("--no-upgrades", is_flag=True, help="Take releases no longer.")
@root_option
def install(
    microphone: str | None, kiosk: bool, sync: bool, key: Path | None, no_upgrades: bool, root: Path
) -> None:
    """Set up the service, its user, its settings and its state folder, and start it."""
    wanted = {installation.LISTENER: True, installation.KIOSK: kiosk, installation.SYNC: sync}
    units = [unit for unit, is_wanted in wanted.items() if is_wanted]
    if key and no_upgrades:
        raise click.UsageError("give either --upgrades KEY or --no-upgrades")
    installation.install(units, microphone=microphone, root=root.resolve())
    if key:
        choice.accept(key, root.resolve())
    elif no_upgrades:
        choice.decline(root.resolve())
    click.echo(f"Installed. The settings are in {SYSTEM_SETTINGS}. Now run `sudo laughline doctor`.")


@service.command()
@click.option("--check", is_flag=True, help="Only say which release the clinic offers.")
def upgrade(check: bool) -> None:
    """Do now what a device that takes upgrades does each night."""
    services.require_root(Path("/"))
    if not choice.is_accepted():
        raise click.ClickException("this device takes no upgrades; see `laughline service install --help`")
    os.umask(0o022)  # apt downloads as another user, who must be able to read its settings
    if check:
        with TemporaryDirectory() as scratch:
            offered = clinic_repository(Path(scratch)).offered()
        click.echo(f"This is {installed_version()}, and the clinic offers {offered}.")
    else:
        start_logging()
        nightly.upgrade()


@service.command("finish-upgrade", hidden=True)
def finish_upgrade() -> None:
    start_logging()
    with locked(FOLDER):
        release.finish()


@service.command()
@click.option("--purge", is_flag=True, help="Also erase the stored data, the settings and the user.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@root_option
def remove(purge: bool, yes: bool, root: Path) -> None:
    """Stop the service and remove it."""
    if purge and not yes:
        click.confirm(f"Erase everything stored in {SYSTEM_STATE}? This cannot be undone.", abort=True)
    installation.remove(purge=purge, root=root.resolve())
    click.echo("Removed." if purge else "Removed. The data and the settings are still there.")
    if services.is_packaged(root.resolve(), services.PREFIX):
        click.echo("The program is a Debian package, which `sudo apt remove` removes.")
