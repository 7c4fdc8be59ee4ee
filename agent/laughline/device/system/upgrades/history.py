"""What became of each attempt to upgrade. Two releases read and write this file, so it only gains fields."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from laughline.host.files import replace_file
from laughline.host.services import UNITS_FOLDER, under

FOLDER = Path("/var/lib/laughline-upgrade")
FINISH = "laughline-finish-upgrade.service"  # there only from an attempt's start to its end
_FILE = "history.json"
_MAX_TRIES = 3  # of a release that was cut short each time, and so may itself be the cause


class UpgradeAttempt(Struct, frozen=True):
    """`interrupted` is for what may be chance, such as a power cut or a lost network."""

    version: str
    outcome: Literal["installed", "interrupted", "failed"] = "interrupted"
    reason: str = "it was cut short"


class UpgradeHistory(Struct):
    attempts: list[UpgradeAttempt] = []
    tried_by: str = ""  # the version of Laughline that made the last attempt
    must_return: bool = False  # the program and the data may have changed, and were not found healthy
    trouble: str = ""  # what last night's run could not do

    def may_try(self, version: str) -> bool:
        outcomes = [each.outcome for each in self.attempts if each.version == version]
        return "failed" not in outcomes and outcomes.count("interrupted") < _MAX_TRIES


def is_unfinished(root: Path = Path("/")) -> bool:
    return under(root, UNITS_FOLDER / FINISH).exists()


def read_history() -> UpgradeHistory:
    try:
        return msgspec.json.decode((FOLDER / _FILE).read_bytes(), type=UpgradeHistory)
    except (OSError, msgspec.DecodeError):  # each heartbeat reads it, and nothing may hold that up
        return UpgradeHistory()


def write_history(history: UpgradeHistory) -> None:
    replace_file(FOLDER / _FILE, msgspec.json.encode(history), mode=0o644)
