"""`laughline sync`."""

import click

from laughline.data.wording import count
from laughline.host.logs import start_logging
from laughline.host.settings import Settings
from laughline.link.transport import Account
from laughline.terminal.options import settings_options


@click.command()
@click.option("--once", is_flag=True, help="Send what is waiting, then exit. It fails unless all is stored.")
@click.option("--all", "everything", is_flag=True, help="Send everything again, as after a clinic's restore.")
@settings_options
def sync(once: bool, everything: bool, settings: Settings) -> None:
    """Send aggregates and a heartbeat to the clinic, each hour."""
    from laughline.device.sync.sender import sync_forever, sync_once

    account = Account(settings)
    if once:
        click.echo(
            f"The clinic confirmed {count(sync_once(settings, account, everything=everything), 'row')}."
        )
    else:
        start_logging()
        sync_forever(settings, account, everything=everything)
