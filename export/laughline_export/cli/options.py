"""Options that the training and study commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from laughline.terminal.options import PATH, json_option
from laughline_export.parallel import workers

Command = Callable[..., None]
SHOW_DEFAULTS = {"show_default": True}


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Return one decorator that acts as these would, written one above another."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def choice(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


input_argument = click.argument("path", type=PATH, metavar="INPUT")
manifest_argument = click.argument("manifest", type=PATH, required=False)  # or else --database
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False, writable=True),
    required=True,
    metavar="DIR",
    help="The folder to write.",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**31), default=0, metavar="N", help="Seeds every random choice."
)


def trees_and_permutations(trees: int, permutations: int) -> Callable[[Command], Command]:
    shuffles = click.IntRange(19)  # with fewer, no result could reach p = 0.05
    return stacked(
        click.option("--trees", type=click.IntRange(1, 2000), default=trees, help="In each forest."),
        click.option("--permutations", type=shuffles, default=permutations, help="Shuffles of the labels."),
    )


def parallel_options(command: Command) -> Command:
    """Add --jobs and --dask, and run the command on those workers."""

    @click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: one per core]")
    @click.option("--dask", metavar="ADDRESS", help="Run on this Dask scheduler's cluster instead.")
    @wraps(command)
    def on_workers(jobs: int | None, dask: str | None, **options: Any) -> None:
        with workers(jobs, dask):
            command(**options)

    return on_workers


run_options = stacked(out_option, seed_option, json_option, parallel_options)
