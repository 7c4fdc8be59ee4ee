"""The settings that a clinic may send to a device, and the limits on each."""

from typing import Any

import msgspec
from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.host.settings import Settings

# None of these can open a microphone, or keep a new kind of data. A time zone would shift the quiet hours.
SENT_SETTINGS = (
    "quiet_hours",
    "retention_days",
    "kiosk.language",
    "kiosk.check_every_days",
    "kiosk.idle_seconds",
    "kiosk.laughs_wanted",
    "kiosk.laugh_seconds",
)
_LISTENING_TIMES = ("idle_seconds", "laugh_seconds")  # for which a check holds the microphone open
MIN_RETENTION_DAYS = 30  # what retention erases does not come back with a rollback


def with_setting(settings: Settings, key: str, text: str) -> Settings:
    """Return the settings with one that a clinic sent.

    Quiet hours add to the household's. Of two times to keep data or to listen, the shorter holds.
    """
    if key not in SENT_SETTINGS:
        raise InputError(f"{key!r} is not a setting that a clinic may send: {', '.join(SENT_SETTINGS)}")
    section, _, name = key.rpartition(".")
    value: Any = text.strip()
    if key == "quiet_hours":
        spans = (span.replace("–", "-").partition("-") for span in value.split(","))
        value = [{"start": start.strip(), "end": end.strip()} for start, _, end in spans]
    try:
        sent = msgspec.convert({section: {name: value}} if section else {name: value}, Settings, strict=False)
    except msgspec.ValidationError as error:
        why = "write them as 22:00-07:00" if key == "quiet_hours" else str(error).partition(" - at ")[0]
        raise InputError(f"{key} cannot be {text!r}: {why}") from error
    if key == "quiet_hours":
        return replace(settings, quiet_hours=settings.quiet_hours + sent.quiet_hours)
    if key == "retention_days":
        if sent.retention_days < MIN_RETENTION_DAYS:
            raise InputError(f"a clinic cannot set {key} below {MIN_RETENTION_DAYS}")
        return replace(settings, retention_days=min(settings.retention_days, sent.retention_days))
    value = getattr(sent.kiosk, name)
    if name in _LISTENING_TIMES:
        value = min(value, getattr(settings.kiosk, name))
    return replace(settings, kiosk=replace(settings.kiosk, **{name: value}))
