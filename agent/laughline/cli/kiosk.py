"""`laughline kiosk`."""

import click
from waitress.server import create_server

from laughline.data.errors import LaughlineError
from laughline.device.kiosk import read_aloud
from laughline.device.kiosk.app import create_app
from laughline.device.kiosk.videos import find_videos
from laughline.host.logs import log, start_logging
from laughline.host.settings import LOOPBACK, Settings
from laughline.terminal.options import settings_options

_MAX_BODY_BYTES = 16_384


@click.command()
@click.option("--port", type=click.IntRange(0, 65_535), default=8480, show_default=True, metavar="N")
@settings_options
def kiosk(port: int, settings: Settings) -> None:
    """Serve the touch page on loopback."""
    start_logging()
    if settings.kiosk.videos and not find_videos(settings.kiosk):
        log.warning("%s: no MP4, WebM or Ogg videos; checks will ask for posed laughs", settings.kiosk.videos)
    if settings.kiosk.read_aloud and not read_aloud.is_installed():
        log.warning("the screen cannot speak; run `sudo apt-get install %s`", read_aloud.PROGRAM)
    try:
        server = create_server(
            create_app(settings), host=LOOPBACK, port=port, max_request_body_size=_MAX_BODY_BYTES
        )
    except OSError as error:
        raise LaughlineError(f"port {port}: {error.strerror}; choose another with --port") from error
    click.echo(f"The kiosk is at http://{LOOPBACK}:{server.effective_port}/")  # type: ignore[union-attr]
    server.run()
