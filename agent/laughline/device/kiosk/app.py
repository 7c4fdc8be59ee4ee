"""Puts the screens together."""

from typing import Any

from flask import Flask, g, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.local import LocalProxy

from laughline.data.errors import LaughlineError
from laughline.device.kiosk import check, discard, guard, home, profile, read_aloud, visit, voice, wifi
from laughline.device.kiosk.catalogue import LANGUAGES
from laughline.device.kiosk.context import current_settings, say
from laughline.host.logs import log
from laughline.host.settings import Settings


def create_app(settings: Settings) -> Flask:
    app = Flask(__name__)
    app.config.update(SETTINGS=settings, CAN_SPEAK=read_aloud.is_installed())
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    kiosk = LocalProxy(lambda: current_settings().kiosk)  # a rollout may change it
    app.jinja_env.globals.update(say=say, kiosk=kiosk, languages=LANGUAGES)
    guard.protect(app)
    app.before_request(_read_preferences)
    app.url_defaults(_carry_preferences)
    for kind in (LaughlineError, OSError):
        app.register_error_handler(kind, _trouble)
    for module in (home, visit, check, discard, profile, voice, wifi, read_aloud):
        app.register_blueprint(module.screens)
    return app


def _read_preferences() -> None:
    """Read a person's language, and whether the screen speaks, from the address. They last one visit."""
    kiosk, asked = current_settings().kiosk, request.args.get("lang")
    g.language = asked if asked in LANGUAGES else kiosk.language
    g.speaks = bool(request.args.get("speak", int(kiosk.read_aloud), type=int)) and read_aloud.can_speak()
    speaks_by_default = kiosk.read_aloud and read_aloud.can_speak()
    g.has_preferences = g.language != kiosk.language or g.speaks != speaks_by_default


def _carry_preferences(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint != "static":
        values.setdefault("lang", g.language)
        values.setdefault("speak", int(g.speaks))


def _trouble(error: Exception) -> ResponseReturnValue:
    log.error("%s", error)
    return render_template("trouble.html", detail=str(error)), 503
