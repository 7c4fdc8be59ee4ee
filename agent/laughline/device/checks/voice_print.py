"""Makes or refreshes the voice print of a person who has agreed to one, from their check."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from laughline.data.errors import LaughlineError
from laughline.data.voices import Voice
from laughline.device.checks.view import PrintNews
from laughline.device.store import voices
from laughline.host.logs import log


def refresh_print(
    state_dir: Path, pseudonym: str, heard: Sequence[Voice], now: float, visit: str = ""
) -> PrintNews | None:
    """Return what the person should be told. Laughs count only beside a reading that shows whose they are."""
    reading = next((voice for voice in heard if voice.speech), None)
    try:
        before = after = voices.find_print(state_dir, pseudonym)
        if reading is not None:
            laugh = next((voice.laugh for voice in heard if voice.laugh and voice.model == reading.model), ())
            after = voices.refresh(state_dir, pseudonym, replace(reading, laugh=laugh), now=now, visit=visit)
    except LaughlineError as error:  # the check itself is stored already
        log.error("a voice print could not be refreshed: %s", error)
        return None
    if before is None or after is None:
        return None
    if reading and after.mismatched:
        return "mismatched" if after.speech else "alike"
    if not after.speech:
        return "waiting"
    return None if before.speech else "learnt"
