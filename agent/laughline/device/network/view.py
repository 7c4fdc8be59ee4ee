"""What crosses the network service's socket. A password goes in, and never comes out."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

RUNTIME = Path("/run/laughline-network")  # holds the socket. Of the other services, only the kiosk can enter

# All but `unsupported` (a user name, or WEP) can be joined. The last two are NetworkManager's own names.
Security = Literal["unsupported", "open", "wpa-psk", "sae"]
Outcome = Literal["joined", "wrong_password", "not_found", "unsupported", "failed", "no_wifi"]


class Network(Struct, frozen=True):
    ssid: bytes  # its name, which need not be text
    security: Security
    is_current: bool = False

    @property
    def name(self) -> str:
        """The name, without the characters that could break a line or turn the text around it."""
        return "".join(
            each if each.isprintable() else "\ufffd" for each in self.ssid.decode(errors="replace")
        )

    def takes(self, password: str) -> bool:
        """Whether this could be its password: WPA2's has 8 to 63 bytes, or is 64 hexadecimal digits."""
        if self.security == "open":
            return not password
        shortest = 1 if self.security == "sae" else 8
        is_phrase = password.isprintable() and shortest <= len(password.encode()) <= 63
        return is_phrase or re.fullmatch("[0-9a-fA-F]{64}", password) is not None


class WifiView(Struct, frozen=True):
    is_busy: bool = False
    networks: list[Network] = []  # of the last scan, the strongest first
    chosen: Network | None = None  # once one was asked for since that scan
    outcome: Outcome | None = None


class Scan(Struct, tag_field="command", tag="scan"):
    pass


class Join(Struct, tag_field="command", tag="join"):
    network: Network
    password: str

    def __repr__(self) -> str:
        return "Join(...)"


class Poll(Struct, tag_field="command", tag="poll"):
    pass


WifiRequest = Scan | Join | Poll
