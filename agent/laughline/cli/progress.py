"""Works through files with a progress bar. One bad file is reported, and the rest are still done."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Never, TypeVar

import click

from laughline.data.errors import InputError
from laughline.host.workers import OnProgress, jobs_for

if TYPE_CHECKING:
    from tqdm import tqdm

ResultT = TypeVar("ResultT")

_TERMINAL_PACE_S, _LOG_PACE_S = 1, 10
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"


def each_file(
    paths: Sequence[Path], work: Callable[[Path, OnProgress], ResultT], *, parallel: bool = False
) -> Iterator[tuple[Path, ResultT]]:
    """Yield each good file's result, in order. If any failed, exit with status 1 after the last.

    With `parallel`, `work` may run in copies of this process, so its result is all that comes of it.
    """
    failed = False
    with jobs_for(paths, work, parallel=parallel) as jobs:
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


@contextmanager
def _progress(name: str) -> Iterator[OnProgress]:
    """Yield a function that shows progress. Work that ends within the pace gets no bar."""
    pace_s = _TERMINAL_PACE_S if sys.stderr.isatty() else _LOG_PACE_S
    began = time.monotonic()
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
