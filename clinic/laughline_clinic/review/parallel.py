"""Shares a large cohort's work among the cores."""

from collections.abc import Callable
from typing import TypeVar

from tqdm import tqdm

from laughline.host.workers import forked, usable_cores

_DEVICES_PER_WORKER = 10  # fewer are done before a worker has started
_MAX_WORKERS = 8  # each holds a connection to the database

ResultT = TypeVar("ResultT")


def in_parallel(job: Callable[[str], ResultT], names: list[str], *, forks: bool = True) -> list[ResultT]:
    """Return a job's result for each device, in their order. A program with threads must not fork."""
    if (workers := min(len(names) // _DEVICES_PER_WORKER, usable_cores(), _MAX_WORKERS)) < 2 or not forks:
        return list(map(job, names))
    with forked(job, workers) as submit:
        futures = list(map(submit, names))
        return [each.result() for each in tqdm(futures, unit="device", delay=2, leave=False, disable=None)]
