"""`laughline network`."""

import os
from contextlib import closing

import click

from laughline.data.errors import LaughlineError
from laughline.device.listener.control import ControlServer
from laughline.device.network import view
from laughline.device.network.service import NetworkService
from laughline.host.logs import start_logging
from laughline.host.settings import Settings
from laughline.terminal.options import settings_options

_LOOK_EVERY_S = 3  # for a USB stick


@click.command()
@settings_options
def network(settings: Settings) -> None:
    """Keep the device on Wi-Fi, and take a new network from its screen or a USB stick."""
    if not os.access(view.RUNTIME, os.W_OK):
        raise LaughlineError("this runs as a service; start it with `sudo systemctl start laughline-network`")
    start_logging()
    service, (never_readable, _) = NetworkService(is_locked=settings.kiosk.walk_up), os.pipe()
    with closing(ControlServer(view.RUNTIME)) as control:
        while True:
            service.tick()
            control.serve(service.answer, wait_s=_LOOK_EVERY_S, wake=never_readable)
