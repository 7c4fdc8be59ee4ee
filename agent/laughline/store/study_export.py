"""The file that carries a study's features to a workstation. It holds no name, date or audio."""

import os
import tempfile
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from laughline.cepstra.settings import Bank, CepstralSettings
from laughline.errors import InputError

EXPORT_FORMAT = 1

Elicitation = Literal["posed", "spontaneous"]


class ExportedLaugh(Struct, frozen=True):
    pseudonym: str
    elicitation: Elicitation
    features: dict[Bank, list[float]]


class StudyExport(Struct, frozen=True, kw_only=True):
    study_export_format: int = EXPORT_FORMAT
    device: str
    settings: dict[Bank, CepstralSettings]
    laughs: list[ExportedLaugh]


class _Versioned(Struct):
    study_export_format: int


def read_export(path: Path) -> StudyExport:
    try:
        text = path.read_bytes()
        if msgspec.json.decode(text, type=_Versioned).study_export_format > EXPORT_FORMAT:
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
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with (draft := Path(folder, path.name)).open("wb") as file:
            os.fchmod(file.fileno(), 0o600)
            file.write(msgspec.json.encode(export) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
