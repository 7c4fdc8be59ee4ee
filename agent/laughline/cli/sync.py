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
        sent = sync_once(settings, account, everything=everything)
        click.echo(f"The clinic confirmed {count(sent.confirmed, 'row')}.")
        if sent.declined:
            click.echo(
                f"It refused {count(sent.declined, 'row')}, after a withdrawal, a stop or a discard, or as "
                "too old to keep. If this device is now in another home, it sends them again once the clinic "
                "has assigned it."
            )
    else:
        start_logging()
        sync_forever(settings, account, everything=everything)
