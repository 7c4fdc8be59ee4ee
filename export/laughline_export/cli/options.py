"""Options that the training and study commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from laughline_export.parallel import workers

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


def parallel_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --jobs and --dask, and run the command on those workers."""

    @click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: one per core]")
    @click.option("--dask", metavar="ADDRESS", help="Run on this Dask scheduler's cluster instead.")
    @wraps(command)
    def on_workers(jobs: int | None, dask: str | None, **options: Any) -> None:
        with workers(jobs, dask):
            command(**options)

    return on_workers
