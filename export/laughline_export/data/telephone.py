"""The telephone vowels of Prior et al., as published: a workbook, and a WAV named after each person."""

from pathlib import Path

from laughline.data.errors import InputError
from laughline.models.card import Labels as Origin
from laughline.spreadsheets.reading import read_table
from laughline_export.data.manifest import ALIASES, ListedRecording, Manifest, identity_of, read_persons

WORKBOOK = "Demographics_age_sex.xlsx"


def is_corpus(path: Path) -> bool:
    """Whether a command's input stands for the corpus: any folder does, and so does its workbook."""
    return path.is_dir() or path.name == WORKBOOK


def read_corpus(folder: Path, origin: Origin) -> Manifest:
    if not (folder / WORKBOOK).is_file():
        raise InputError(
            f"{folder}: has no {WORKBOOK}, so it is not the published corpus; "
            "for your own recordings, give a manifest of `path`, `subject` and `label`"
        )
    table = read_table(folder / WORKBOOK, ["subject", "label"], ALIASES | {"subject": ["Sample ID"]})
    files = {file.stem: file for file in folder.rglob("*.wav")}
    names = table.text("subject")
    table.refuse("Sample ID", names, [name not in files for name in names], "has no WAV file in the folder")
    recordings = [
        ListedRecording(**vars(person), path=files[name], identity=identity_of(files[name]))
        for name, person in zip(names, read_persons(table), strict=True)
    ]
    return Manifest(table, sorted(recordings, key=lambda each: each.subject), origin)
