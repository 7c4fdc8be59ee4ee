"""The screens on which a household chooses a Wi-Fi network. A walk-up kiosk has none of them."""

import string

import msgspec
from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from laughline.data.errors import LaughlineError
from laughline.device.kiosk import names
from laughline.device.kiosk.context import ANSWER_S, current_settings
from laughline.device.kiosk.profile import only_in_a_home
from laughline.device.listener.control import ask
from laughline.device.network import view
from laughline.device.network.view import Network, Security, WifiView

screens = Blueprint("wifi", __name__, url_prefix="/wifi")
screens.before_request(only_in_a_home)

# Keys of 20 mm leave room for ten groups of eleven, so that every character of ASCII is two taps away.
_LETTERS = ("abcdefghi", "jklmnopqr", "stuvwxyzñ")
KEY_GROUPS = (
    *_LETTERS,
    string.digits,
    "-_.,!?@#$%&",
    *map(str.upper, _LETTERS),
    "*+=/\\|:;'\" ",
    "()[]{}<>^~`",
)


@screens.post("/scan")
def scan() -> str:
    return _screen(_ask("scan"))


@screens.get("/")
def show() -> ResponseReturnValue:
    """Return the screen that is due, or nothing to a page that `waits` and must go on waiting."""
    wifi = _ask("poll")
    return {} if wifi.is_busy and request.args.get("waits") else _screen(wifi)


@screens.post("/choose")
def choose() -> str:
    network = _posted_network()
    if network.security in ("open", "unsupported"):
        return render_template(f"wifi/{network.security}.html", network=network)
    return _keyboard(network)


@screens.post("/join")
def join() -> str:
    network, password = _posted_network(), request.form.get("password", "")
    if not network.takes(password):
        return _keyboard(network, "length")
    return _screen(_ask("join", network=network, password=password))


def _posted_network() -> Network:
    try:
        return Network(
            bytes.fromhex(request.form["ssid"]), msgspec.convert(request.form["security"], Security)
        )
    except (ValueError, msgspec.ValidationError):
        abort(400)


def _ask(command: str, **arguments: object) -> WifiView:
    try:
        return msgspec.convert(ask(view.RUNTIME, command, timeout_s=ANSWER_S, **arguments), WifiView)
    except LaughlineError:
        return WifiView(outcome="no_wifi")


def _screen(wifi: WifiView) -> str:
    if wifi.is_busy:
        return render_template("wifi/busy.html", network=wifi.chosen)
    if wifi.outcome is None:
        return names.name_chooser("wifi/networks.html", wifi.networks)
    if wifi.outcome == "wrong_password" and wifi.chosen and wifi.chosen.security != "open":
        return _keyboard(wifi.chosen, "wrong")
    has_clinic = current_settings().fleet is not None
    return render_template(
        "wifi/ended.html", outcome=wifi.outcome, network=wifi.chosen, has_clinic=has_clinic
    )


def _keyboard(network: Network, fault: str | None = None) -> str:
    return render_template("wifi/password.html", network=network, fault=fault, groups=KEY_GROUPS)
