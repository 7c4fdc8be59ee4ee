"""Finds the recordings that a command was given."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from laughline.data.errors import InputError

_SUFFIXES = {
    *("3gp", "aac", "aif", "aifc", "aiff", "amr", "au", "caf", "flac", "m4a", "mka", "mkv", "mov", "mp3"),
    *("mp4", "oga", "ogg", "opus", "w64", "wav", "webm", "wma"),
}


def with_folders_opened(paths: Sequence[Path]) -> list[Path]:
    """Return the paths, with each folder replaced by the recordings in it and under it."""
    files = []
    for path in paths:
        found = sorted(filter(_is_recording, path.rglob("*"))) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: the folder holds no recordings, such as .wav, .flac or .m4a files")
        files += found
    return files


def _is_recording(path: Path) -> bool:
    """Whether it is an audio file, and not the hidden `._` twin that a Mac leaves on a memory stick."""
    return path.suffix.lower()[1:] in _SUFFIXES and not path.name.startswith(".") and path.is_file()


def content_key(path: Path) -> bytes | Path:
    """Return a file's hash, or the path of a pipe, which can be read only once, or of an unreadable file."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    return path
