"""Works through files with a progress bar. One bad file is reported, and the rest are still done."""

import hashlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Never, TypeVar

import click

from laughline.cli.workers import OnProgress as OnProgress
from laughline.cli.workers import started
from laughline.data.errors import InputError

if TYPE_CHECKING:
    from tqdm import tqdm

ResultT = TypeVar("ResultT")

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
_SUFFIXES = {
    *("3gp", "aac", "aif", "aifc", "aiff", "amr", "au", "caf", "flac", "m4a", "mka", "mkv", "mov", "mp3"),
    *("mp4", "oga", "ogg", "opus", "w64", "wav", "webm", "wma"),
}


def each_file(
    paths: Sequence[Path], work: Callable[[Path, OnProgress], ResultT], *, parallel: bool = False
) -> Iterator[tuple[Path, ResultT]]:
    """Yield each good file's result, in order. If any failed, exit with status 1 after the last.

    With `parallel`, `work` may run in copies of this process, so its result is all that comes of it.
    """
    failed = False
    with started(paths, work, parallel=parallel) as jobs:
        for number, (path, finish) in enumerate(zip(paths, jobs, strict=True), 1):
            try:
                with _progress(f"{click.format_filename(path.name)} ({number}/{len(paths)})") as show:
                    result = finish(show)
            except InputError as error:
                click.echo(f"laughline: {error}", err=True)
                failed = True
            else:
                yield path, result
    if failed:
        sys.exit(1)


def with_folders_opened(paths: Sequence[Path]) -> list[Path]:
    """Put the recordings in each folder, and in those under it, in its place."""
    files = []
    for path in paths:
        found = sorted(filter(_is_recording, path.rglob("*"))) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: the folder holds no recordings, such as .wav, .flac or .m4a files")
        files += found
    return files


def _is_recording(path: Path) -> bool:
    """A Mac leaves a hidden `._` twin of each file on a memory stick."""
    return path.suffix.lower()[1:] in _SUFFIXES and not path.name.startswith(".") and path.is_file()


def without_repeats(paths: Sequence[Path]) -> list[Path]:
    """Leave out, and name, each file that was given before: by any name, or as a copy."""
    first: dict[bytes | Path, Path] = {}
    for path in paths:
        if (content := _digest(path) if len(paths) > 1 else path) in first:
            click.echo(f"laughline: {path} is the same as {first[content]}, so it counts once", err=True)
        first.setdefault(content, path)
    return list(first.values())


def _digest(path: Path) -> bytes | Path:
    """A pipe can be read only once, so it is known by its name, as is a file that cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    return path


@contextmanager
def _progress(name: str) -> Iterator[OnProgress]:
    """A log gets few lines, and short work gets none, nor the wait for tqdm to load."""
    pace_s, began = 1 if sys.stderr.isatty() else 10, time.monotonic()
    bar: tqdm[Never] | None = None

    def show(share: float) -> None:
        nonlocal bar
        share = min(share, 1)
        if bar is not None:
            bar.update(max(0, share - bar.n))
        elif time.monotonic() - began > pace_s:
            bar = _new_bar(name, share, pace_s)

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()


def _new_bar(name: str, share: float, pace_s: float) -> "tqdm[Never]":
    from tqdm import tqdm

    return tqdm(desc=name, total=1, initial=share, bar_format=_BAR, leave=False, mininterval=pace_s / 2)
