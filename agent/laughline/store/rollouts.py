"""What a device remembers of its clinic's rollouts, and the limits on the settings among them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from laughline.data.rollouts import Change, Progress
from laughline.data.scores import ModelEvidence
from laughline.errors import InputError
from laughline.files import FILE_MODE, replace_file
from laughline.settings import Settings, with_joined_account

ROLLOUTS_FILE = "rollouts.json"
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


class SentModel(Struct):
    ids: list[str] = []  # of each that the clinic has sent, to tell them from the device's own
    change: Change | None = None  # the latest to be installed
    replaced: dict[int, ModelEvidence] = {}  # by rollout: what was known of its model's id before it came


class Rollouts(Struct):
    progress: Progress = Progress()
    version: str = ""  # of Laughline, when it carried the plan out
    settings: dict[str, str] = {}
    models: dict[str, SentModel] = {}  # by kind

    def reported(self, version: str) -> Progress:
        """After an upgrade, ask again for a plan of which some part could not be used."""
        is_due = self.version != version and "unusable" in self.progress.outcomes.values()
        return replace(self.progress, serial=self.progress.serial - 1) if is_due else self.progress


def read_rollouts(state_dir: Path) -> Rollouts:
    try:
        return msgspec.json.decode((state_dir / ROLLOUTS_FILE).read_bytes(), type=Rollouts)
    except (OSError, msgspec.DecodeError):  # the clinic then sends its plan again
        return Rollouts()


def write_rollouts(state_dir: Path, rollouts: Rollouts) -> None:
    replace_file(state_dir / ROLLOUTS_FILE, msgspec.json.encode(rollouts), mode=FILE_MODE)


def in_force(settings: Settings) -> Settings:
    """Add what the clinic has sent to a device's own settings. The limits hold whatever the file says."""
    settings = settings if settings.fleet else with_joined_account(settings)  # it may have joined since
    for key, text in read_rollouts(settings.state_path).settings.items() if settings.fleet else ():
        with suppress(InputError):
            settings = with_setting(settings, key, text)
    return settings


def with_setting(settings: Settings, key: str, text: str) -> Settings:
    """Quiet hours add to the household's. Of two times to keep data or to listen, the shorter holds."""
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
