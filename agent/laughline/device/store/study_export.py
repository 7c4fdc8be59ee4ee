"""The file that carries a study's features to a workstation. It holds no name, date or audio."""

import os
from pathlib import Path
from sqlite3 import Connection
from typing import Literal

import msgspec
from msgspec import Struct

from laughline.data.errors import InputError
from laughline.data.fields import stated_format
from laughline.data.problems import laugh_problem
from laughline.data.records import Withdrawal
from laughline.data.sounds import LAUGH
from laughline.data.visits import StudyFeatures, TaskResult
from laughline.device.store.aggregates import device
from laughline.device.store.tables import select
from laughline.features.settings import BANKS, Bank, CepstralSettings
from laughline.host.files import FILE_MODE, PRIVATE_MODE, replace_file

EXPORT_FORMAT = 1
LEDGER_FILE = "study-exports.txt"  # where exports were written, so that a withdrawal can reach them

Elicitation = Literal["posed", "spontaneous"]


class ExportedLaugh(Struct, frozen=True):
    pseudonym: str
    elicitation: Elicitation
    features: dict[Bank, list[float]]
    pitch_hz: float | None  # None if unvoiced
    voiced_share: float


class StudyExport(Struct, frozen=True, kw_only=True):
    study_export_format: int = EXPORT_FORMAT
    device: str
    settings: dict[Bank, CepstralSettings]
    laughs: list[ExportedLaugh]
    withdrawn: list[str] = []  # pseudonyms whose laughs in earlier exports must not be used


def study_export(connection: Connection) -> StudyExport:
    checks = {check.id: check for check in select(connection, TaskResult) if check.sound is LAUGH}
    laughs = [
        ExportedLaugh(
            str(checks[laugh.check_id].pseudonym),
            "posed" if checks[laugh.check_id].kind == "posed_laugh" else "spontaneous",
            {bank: laugh.features[bank] for bank in BANKS},
            laugh.measures.get("pitch_hz"),
            laugh.measures.get("voiced_share") or 0.0,
        )
        for laugh in select(connection, StudyFeatures)
        if laugh.check_id in checks and _is_fit(laugh)
    ]
    return StudyExport(
        device=device(connection).id,
        settings={bank: CepstralSettings(bank) for bank in BANKS},
        laughs=laughs,
        withdrawn=sorted({each.pseudonym for each in select(connection, Withdrawal)}),
    )


def _is_fit(laugh: StudyFeatures) -> bool:
    """Release 0.1.0 stored the unfit too, and an export lacks the measures by which to tell them."""
    duration_s, level_db, clipped = map(laugh.measures.get, ("duration_s", "level_db", "clipped_share"))
    return duration_s is None or level_db is None or laugh_problem(duration_s, level_db, clipped or 0) is None


def read_export(path: Path) -> StudyExport:
    try:
        text = path.read_bytes()
        if stated_format(text, "study_export_format") > EXPORT_FORMAT:
            raise InputError(f"{path}: written by a newer Laughline; upgrade to read it")
        export = msgspec.json.decode(text, type=StudyExport)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not a file that `laughline consent export` wrote ({error})") from error
    widths = {bank: len(settings.names) for bank, settings in export.settings.items()}
    for laugh in export.laughs:
        if {bank: len(values) for bank, values in laugh.features.items()} != widths:
            raise InputError(
                f"{path}: a laugh of {laugh.pseudonym} does not have the features that it states"
            )
    return export


def write_export(path: Path, export: StudyExport) -> None:
    """Replace the file in one step, readable by its owner alone: features can identify a voice."""
    replace_file(path, msgspec.json.encode(export) + b"\n", mode=PRIVATE_MODE)


def remember_export(state_dir: Path, path: Path) -> None:
    if path.resolve() not in remembered_exports(state_dir):
        is_new = not (ledger := state_dir / LEDGER_FILE).exists()
        with ledger.open("ab") as file:
            file.write(bytes(path.resolve()) + b"\n")
        if is_new:
            ledger.chmod(FILE_MODE)


def erase_from_exports(state_dir: Path, pseudonym: str) -> dict[Path, bool]:
    """Take a person out of this device's exports. Return those concerned, and whether each was reached."""
    reached = {}
    for path in remembered_exports(state_dir):
        try:
            export = read_export(path)
            kept = [laugh for laugh in export.laughs if laugh.pseudonym != pseudonym]
            if len(kept) < len(export.laughs):
                withdrawn = sorted({*export.withdrawn, pseudonym})
                write_export(path, msgspec.structs.replace(export, laughs=kept, withdrawn=withdrawn))
                reached[path] = True
        except (InputError, OSError):
            reached[path] = False
    return reached


def remembered_exports(state_dir: Path) -> list[Path]:
    ledger = state_dir / LEDGER_FILE
    return [Path(os.fsdecode(line)) for line in ledger.read_bytes().splitlines()] if ledger.exists() else []
