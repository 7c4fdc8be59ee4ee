"""Joins the network that a text file on a USB stick names, and leaves a note of the result beside it."""

import json
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from laughline.data.errors import InputError
from laughline.device.network.view import Network, Outcome
from laughline.device.network.wifi import WifiError, open_wifi
from laughline.host.files import FILE_MODE, replace_file
from laughline.host.logs import log

STICKS = Path("/media/laughline")  # where the installer's rule mounts them
NOTE_FILE = "laughline-result.txt"
# Windows hides a name's ending, so people add a second one. A document gets a note that says what to do.
_FILE_NAME = re.compile(r"laughline[-_ ]*wi-?fi(\.(txt|rtf|docx?|odt|pages))*", re.IGNORECASE)
_LINE = re.compile(r"([^:=]+)[:=](.*)")
# People copy the words on their router's label, such as "Network name (SSID)" and "WPA2 key".
# The label's "Admin password" is another one.
_LABELS = {
    "network": r"(wi-?fi )?(network|network name|name)|wi-?fi|.*\bssid\)?|(nom.* )?(red|rete)",
    "password": r"(?!.*admin).*\b(pass\w*|key|psk|contrase\S+|clave|chiave)( wi-?fi)?",
}
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")  # a phone or a Mac curls them as they are typed
_MAX_FILE_BYTES, _MAX_SSID_BYTES = 4096, 32
_HOW = "Write two lines, such as:\n\nnetwork: My Home\npassword: the password"
_NOTES: dict[Outcome, str] = {
    "joined": "The device has joined this network. Delete the used file, since it still holds the password.",
    "wrong_password": "The network refused the password, or it has none in the file. Capital letters matter.",
    "not_found": "No network of that name is in range. Check its spelling, and that the router is on.",
    "unsupported": "That network needs a user name, or has an old kind of security. Choose another.",
    "failed": "The network did not let the device on. Restart the router, and try again.",
    "no_wifi": "The device's Wi-Fi is missing or switched off. Tell whoever looks after the device.",
}


def find_files() -> list[Path]:
    """Return the Wi-Fi file of each stick that has one. Of several on a stick, the latest counts."""
    found = []
    for stick in sorted(STICKS.glob("*")):
        with suppress(OSError):  # it is being pulled out
            found += sorted(_files_on(stick), key=lambda path: path.stat().st_mtime)[-1:]
    return found


def _files_on(stick: Path) -> list[Path]:
    return [path for path in stick.iterdir() if _FILE_NAME.fullmatch(path.name) and path.is_file()]


def join_from(path: Path) -> bool:
    """Do what a file asks, and return whether the device joined."""
    outcome: Outcome | None = None
    try:
        name, password = read_network(path)
        outcome = _join(name, password)
        note = f"Network: {name}\n\n{_NOTES[outcome]}"
    except InputError as error:
        note = f"{path.name} {error}"
    except OSError as error:
        note = f"{path.name} cannot be read ({error.strerror}). Try another stick."
    log.info("a USB stick named a Wi-Fi network: %s", outcome or "its file cannot be used")
    if outcome == "joined":
        _mark_used(path.parent)
    else:
        note += "\n\nNothing on the device was changed."
    with suppress(OSError):  # the stick is full or locked
        text = f"{note}\n".replace("\n", "\r\n")
        replace_file(path.with_name(NOTE_FILE), text.encode("utf-8-sig"), mode=FILE_MODE)
    return outcome == "joined"


def _mark_used(stick: Path) -> None:
    """Rename a stick's files, or one that is left in would undo a later choice at each restart."""
    with suppress(OSError):  # the stick is locked
        for path in _files_on(stick):
            path.replace(path.with_name(f"used-{path.name}"))


def read_network(path: Path) -> tuple[str, str]:
    """Return a file's network and password, as typed. No error quotes the file, which holds a secret."""
    values: dict[str, set[str]] = {key: set() for key in _LABELS}
    for line in filter(None, map(_LINE.fullmatch, _read_text(path).splitlines())):
        for key, pattern in _LABELS.items():
            if re.fullmatch(pattern, " ".join(line[1].split()), re.IGNORECASE):
                values[key].add(line[2].strip())
    if len(values["network"]) > 1 or len(values["password"]) > 1:
        raise InputError(f"has more than one network or password. {_HOW}")
    name, password = (next(iter(values[key]), "") for key in ("network", "password"))
    if not 0 < len(_unquoted(name).encode()) <= _MAX_SSID_BYTES:
        raise InputError(f"names no network, or one whose name is too long. {_HOW}")
    return name, password


def _read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(_MAX_FILE_BYTES + 1)
    if path.suffix.lower() not in ("", ".txt") or data.startswith(rb"{\rtf") or len(data) > _MAX_FILE_BYTES:
        raise InputError("is not a short, plain text file. Write it in Notepad, or save it as plain text.")
    try:
        return data.decode(json.detect_encoding(data))  # UTF-8 or UTF-16, with or without a mark
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text. Save it again, and choose UTF-8 as its encoding.") from None


def _join(name: str, password: str) -> Outcome:
    try:
        with open_wifi() as wifi:
            seen = _named(name, wifi.scan(), has_password=bool(password))
            network = seen or Network(_unquoted(name).encode(), "wpa-psk" if password else "open")
            # Quotes may be the writer's or the password's own, and only the network can tell.
            for each in dict.fromkeys([_unquoted(password.translate(_STRAIGHT_QUOTES)), password]):
                if (outcome := wifi.join(network, each, is_hidden=seen is None)) != "wrong_password":
                    break
            return outcome
    except WifiError as error:
        log.warning("%s", error)
        return "no_wifi"


def _named(name: str, networks: list[Network], *, has_password: bool) -> Network | None:
    """Return the network of that name, or else the one whose name differs only in how it was typed."""
    exact = [each for each in networks if each.ssid == name.encode()]
    alike = exact or [each for each in networks if _folded(each.name) == _folded(name)]
    fitting = [each for each in alike if (each.security != "open") == has_password] or alike
    if len({each.ssid for each in fitting}) > 1:
        raise InputError("could mean several networks. Type the name with the router's own capital letters.")
    return next(iter(fitting), None)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", _unquoted(name).translate(_STRAIGHT_QUOTES)).strip().casefold()


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""(["']).*\1""", text.translate(_STRAIGHT_QUOTES))
    return text[1:-1] if quoted else text
