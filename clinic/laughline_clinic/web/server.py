"""Serves the web app, and keeps the flags up to date as the days pass."""

import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError
from waitress.server import create_server

from laughline.data.errors import LaughlineError
from laughline.host.logs import log
from laughline.host.settings import LOOPBACK
from laughline_clinic.review.overviews import refresh
from laughline_clinic.web.app import MAX_UPLOAD_BYTES, create_app

_REFRESH_S, _REFRESH_AT_ONCE = 30, 5


def serve(engine: Engine, host: str, port: int, *, url: str | None, announce: Callable[[str], None]) -> None:
    proxy: dict[str, Any] = {
        "trusted_proxy": LOOPBACK,
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }
    app = create_app(engine, url=url)
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            max_request_body_size=2 * MAX_UPLOAD_BYTES,
            **(proxy if app.config["SESSION_COOKIE_SECURE"] else {}),
        )
    except (OSError, ValueError) as error:
        raise LaughlineError(f"{host}:{port}: {error}; choose another with --host or --port") from error
    threading.Thread(target=_keep_fresh, args=[engine], daemon=True).start()
    announce(f"http://{host}:{getattr(server, 'effective_port', port)}/")
    server.run()


def _keep_fresh(engine: Engine) -> NoReturn:
    """Refresh the flags for ever. A collector does so too, but it may have stopped, or there may be none."""
    while True:
        try:
            while refresh(engine, time.time(), at_most=_REFRESH_AT_ONCE):
                pass
        except DBAPIError as error:
            log.warning("the flags are not up to date: %s", error.orig)
        time.sleep(_REFRESH_S)
