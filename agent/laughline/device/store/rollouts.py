"""What a device remembers of its clinic's rollouts."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.data.rollouts import Change, Progress
from laughline.data.scores import ModelEvidence
from laughline.host.files import FILE_MODE, replace_file
from laughline.host.settings import Settings, with_joined_account
from laughline.link.sent_settings import with_setting

ROLLOUTS_FILE = "rollouts.json"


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
        """Return the progress to report. After an upgrade, it asks again for a partly unusable plan."""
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
    sent = read_rollouts(settings.state_path).settings if settings.fleet else {}
    for key, text in sent.items():
        with suppress(InputError):
            settings = with_setting(settings, key, text)
    return settings
