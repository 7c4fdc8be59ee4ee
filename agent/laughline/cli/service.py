"""`laughline service`."""

from pathlib import Path

import click

from laughline.device.listener.control import SYSTEM_STATE
from laughline.device.system import installation
from laughline.host.settings import SYSTEM_SETTINGS
from laughline.terminal.options import root_option


@click.group()
def service() -> None:
    """Install or remove the systemd service."""


@service.command()
@click.option("--microphone", metavar="NAME", help="The microphone's name, or a part of it.")
@click.option("--kiosk", is_flag=True, help="Serve the touch page too.")
@click.option("--sync", is_flag=True, help="Send aggregates to the clinic too.")
@root_option
def install(microphone: str | None, kiosk: bool, sync: bool, root: Path) -> None:
    """Set up the service, its user, its settings and its state folder, and start it."""
    wanted = {installation.LISTENER: True, installation.KIOSK: kiosk, installation.SYNC: sync}
    units = [unit for unit, is_wanted in wanted.items() if is_wanted]
    installation.install(units, microphone=microphone, root=root.resolve())
    click.echo(f"Installed. The settings are in {SYSTEM_SETTINGS}. Now run `sudo laughline doctor`.")


@service.command()
@click.option("--purge", is_flag=True, help="Also erase the stored data, the settings and the user.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@root_option
def remove(purge: bool, yes: bool, root: Path) -> None:
    """Stop the service and remove it."""
    if purge and not yes:
        click.confirm(f"Erase everything stored in {SYSTEM_STATE}? This cannot be undone.", abort=True)
    installation.remove(purge=purge, root=root.resolve())
    click.echo("Removed." if purge else f"Removed. {SYSTEM_STATE} and {SYSTEM_SETTINGS} are still there.")
