"""Finds automatic gain and noise suppression, which change the loudness and the voice that are measured."""

import re
import subprocess
from contextlib import suppress

_CONTROLS = {
    "automatic gain": r"auto\w* ?(gain|level)|\bagc\b|\balc\b",
    "noise suppression": r"noise ?(suppress|reduc|gate|cancel)",
}
_FILTERED_SOURCE = r"echo.?cancel|rnnoise|noise.?(torch|suppress|cancel)|easy.?effects"


def processing(microphone: str, address: str, *, is_gated: bool) -> list[str]:
    """Return what is known to be on, each with what to do. A microphone's firmware may hide more."""
    found = []
    if card := re.fullmatch(r"hw:(\d+),\d+", address):
        found += [
            f"{kind} is on; run `amixer -c {card[1]} set '{control}' off`"
            for control in _switched_on(card[1])
            for kind, pattern in _CONTROLS.items()
            if re.search(pattern, control, re.IGNORECASE)
        ]
    if re.search(_FILTERED_SOURCE, microphone, re.IGNORECASE):
        found.append(
            "the sound server adds automatic gain or noise suppression; choose the microphone itself"
        )
    if is_gated:
        found.append("a noise gate or noise suppression zeroes the pauses; turn it off if you can")
    return found


def _switched_on(card: str) -> list[str]:
    with suppress(OSError, subprocess.SubprocessError):
        mixer = subprocess.check_output(["amixer", "-c", card, "scontents"], errors="replace", timeout=5)
        controls = re.findall(r"^Simple mixer control '(.*)',\d+\n((?: .*\n)*)", mixer, re.MULTILINE)
        return [name for name, state in controls if "[on]" in state]
    return []
