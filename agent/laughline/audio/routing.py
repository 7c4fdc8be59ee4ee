"""Which microphone is behind an alias such as `default`, as ALSA and the sound server tell it."""

import os
import re
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

ROOT = Path("/")  # of /proc and /sys
_PACTL_WAIT_S = 5


class Route(NamedTuple):
    """Where this process's open stream comes from, and the format in which it is made."""

    name: str  # ALSA's address, as hw:1,0, or the sound server's name for the source
    rate: int
    channels: int


class _SourceOutput(Struct):
    source: int
    properties: dict[str, str | None]


def card_port(card: str) -> str | None:
    """Return the socket that a sound card is plugged into, such as 1-1.2 on USB."""
    device = ROOT / f"sys/class/sound/card{card}/device"
    return device.resolve().name.partition(":")[0] if device.exists() else None


def card_route() -> Route | None:
    """Return the sound card that this process records from, if it has one open."""
    for descriptor in (ROOT / "proc/self/fd").glob("*"):
        with suppress(OSError):
            if node := re.fullmatch(r"pcmC(\d+)D(\d+)c", descriptor.readlink().name):
                stated = (ROOT / f"proc/asound/card{node[1]}/pcm{node[2]}c/sub0/hw_params").read_text()
                if found := re.search(r"channels: (\d+)\nrate: (\d+)", stated):
                    return Route(f"hw:{node[1]},{node[2]}", int(found[2]), int(found[1]))
    return None


def server_route() -> Route | None:
    """Return the PulseAudio or PipeWire source that this process records from, if there is one."""
    with suppress(OSError, subprocess.SubprocessError, msgspec.DecodeError):
        listing = _pactl("-f", "json", "list", "source-outputs")
        for output in msgspec.json.decode(listing, type=list[_SourceOutput]):
            if output.properties.get("application.process.id") == str(os.getpid()):
                line = rf"^{output.source}\t(.*?)\t.* (\d+)ch (\d+)Hz"
                if found := re.search(line, _pactl("list", "short", "sources"), re.MULTILINE):
                    return Route(found[1], int(found[3]), int(found[2]))
    return None


def watch_server(route: Route, on_move: Callable[[], None]) -> Callable[[], None]:
    """Call `on_move` if the sound server moves the open stream to another source. Return how to stop."""
    events = subprocess.Popen(
        ["pactl", "subscribe"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=_in_english()
    )

    def follow() -> None:
        with events:
            for event in events.stdout or ():
                if b"'change' on source-output" in event and server_route() not in (route, None):
                    on_move()

    threading.Thread(target=follow, name="sound-server", daemon=True).start()
    return events.kill


def _pactl(*arguments: str) -> str:
    return subprocess.check_output(
        ["pactl", *arguments],
        stderr=subprocess.DEVNULL,
        env=_in_english(),
        timeout=_PACTL_WAIT_S,
        errors="replace",
    )


def _in_english() -> dict[str, str]:
    return os.environ | {"LC_ALL": "C"}
