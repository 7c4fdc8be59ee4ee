"""The three inputs that the vowel commands take: a manifest, the published corpus, or the paper's table."""

from pathlib import Path

from laughline.data.errors import InputError
from laughline.models.card import Labels as Origin
from laughline.spreadsheets.reading import MissingColumnsError, read_table
from laughline_export.data.manifest import ALIASES, Manifest, read_manifest
from laughline_export.data.runs import Runs, read_runs
from laughline_export.data.telephone import is_corpus, read_corpus


def read_source(path: Path, origin: Origin = "real") -> Manifest | Runs:
    if is_corpus(path):
        return read_corpus(path if path.is_dir() else path.parent, origin)
    if has_column(path, "path"):
        return read_manifest(path, origin).of_sound("vowel")
    try:
        return read_runs(path)
    except MissingColumnsError as error:
        raise InputError(f"{error}. A manifest of recordings needs `path`, `subject` and `label`") from error


def has_column(path: Path, name: str) -> bool:
    try:
        read_table(path, [name], ALIASES)
    except MissingColumnsError:
        return False
    return True
