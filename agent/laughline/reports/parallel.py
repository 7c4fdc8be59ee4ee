"""Shares a large cohort's work among the cores."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

_SHARE = 20  # devices at a time
_MAX_WORKERS = 8  # each holds a connection to the database

ResultT = TypeVar("ResultT")
_job: Callable[[list[str]], Any]


def in_shares(job: Callable[[list[str]], list[ResultT]], names: list[str]) -> Iterator[ResultT]:
    """Start a job on the devices, a share at a time, and return its results in their order."""
    shares = [names[start : start + _SHARE] for start in range(0, len(names), _SHARE)]
    if (workers := min(len(shares), os.cpu_count() or 1, _MAX_WORKERS)) < 2:
        return (result for share in shares for result in job(share))
    # Forked workers inherit the job, which holds a database and could not be pickled.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (job,))
    return _flattened(pool, pool.map(_work, shares))


def _flattened(pool: ProcessPoolExecutor, shares: Iterator[list[ResultT]]) -> Iterator[ResultT]:
    try:
        for results in shares:
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(job: Callable[[list[str]], Any]) -> None:
    global _job
    _job = job
    gc.freeze()  # or each collection would walk, and so copy, all that the worker inherited


def _work(share: list[str]) -> Any:
    return _job(share)
