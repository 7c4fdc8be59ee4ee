"""Runs one job on every core. Workers are forked, so they start with the models and data already loaded."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from laughline.data.errors import LaughlineError

if TYPE_CHECKING:
    from concurrent.futures import Future

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")
OnProgress = Callable[[float], None]

_POLL_S = 0.25
# It ends a worker, but only during a job: one that died while sending a result would hang the pool.
_STOP = signal.SIGUSR1
_inherited: list[Callable[[Any], Any]] = []  # a worker's job, which could not be pickled


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1  # elsewhere, to fork is unsafe


@contextmanager
def forked(job: Callable[[ItemT], ResultT], workers: int) -> Iterator[Callable[[ItemT], "Future[ResultT]"]]:
    """Yield a function that hands one item to a worker. No worker outlives the block, or this process."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _become_worker, (job,))
    try:
        yield lambda item: pool.submit(_run, item)
    except BrokenProcessPool as error:
        raise LaughlineError("a worker was killed, perhaps for lack of memory") from error
    finally:
        # End the workers first, so that a command which is stopped does not wait for their work.
        for worker in set(multiprocessing.active_children()) - others:
            with suppress(ProcessLookupError):
                os.kill(cast(int, worker.pid), _STOP)
        pool.shutdown(cancel_futures=True)


@contextmanager
def jobs_for(
    paths: Sequence[Path], work: Callable[[Path, OnProgress], ResultT], *, parallel: bool
) -> Iterator[list[Callable[[OnProgress], ResultT]]]:
    """Yield a function for each path, which returns its result and reports progress until then."""
    # A worker has no standard input.
    reads_stdin = any(str(path) == "-" or path.parent == Path("/dev") for path in paths)
    workers = min(usable_cores(), len(paths))
    if not parallel or reads_stdin or workers < 2:
        yield [partial(work, path) for path in paths]
        return
    from concurrent.futures import wait
    from multiprocessing import RawArray

    shares = RawArray("d", len(paths))

    def job(index: int) -> ResultT:
        def on_progress(share: float) -> None:
            shares[index] = share

        return work(paths[index], on_progress)

    def finish(index: int, future: "Future[ResultT]", on_progress: OnProgress) -> ResultT:
        while not wait([future], _POLL_S).done:
            on_progress(shares[index])
        return future.result()

    with forked(job, workers) as submit:
        yield [partial(finish, index, submit(index)) for index in range(len(paths))]


def _become_worker(job: Callable[[Any], Any]) -> None:
    _inherited.append(job)
    signal.signal(_STOP, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, [_STOP])
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the command's to answer
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [_STOP])
    try:
        return _inherited[-1](item)
    finally:
        signal.pthread_sigmask(signal.SIG_BLOCK, [_STOP])
