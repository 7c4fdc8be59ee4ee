"""Parallel work. All of it goes through joblib, so that it runs on local cores or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import starmap
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from laughline.data.errors import InputError

T = TypeVar("T")

_CONNECT_SECONDS = 10


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Run `in_parallel` on that many processes (None is one per core), or on a Dask scheduler's cluster."""
    if scheduler is None:
        with parallel_config("loky", n_jobs=jobs or -1, inner_max_num_threads=1):
            yield
        return
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise InputError("--dask needs Dask: run `pip install 'dask[distributed]'`") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}") from error
    with client, parallel_config("dask", n_jobs=-1):
        yield


def in_parallel(function: Callable[..., T], calls: Iterable[tuple[Any, ...]], what: str = "") -> list[T]:
    """Return `function(*arguments)` for each of `calls`, in order. `what` names the progress bar.

    Work with no name is part of a task that a worker already has, and stays in that process.
    """
    if not what:
        return list(starmap(function, calls))
    calls = list(calls)
    results = Parallel(return_as="generator")(delayed(function)(*arguments) for arguments in calls)
    return list(tqdm(results, what, len(calls), leave=False, disable=None))
