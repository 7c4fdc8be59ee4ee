"""Works on several files at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from laughline.host.workers import forked, usable_cores

ResultT = TypeVar("ResultT")
OnProgress = Callable[[float], None]

_POLL_S = 0.25


@contextmanager
def started(
    paths: Sequence[Path], work: Callable[[Path, OnProgress], ResultT], *, parallel: bool
) -> Iterator[list[Callable[[OnProgress], ResultT]]]:
    """Yield a function for each path, which returns its result and reports progress until then."""
    has_input = any(str(path) == "-" or path.parent == Path("/dev") for path in paths)  # a worker has none
    if not parallel or has_input or (workers := min(usable_cores(), len(paths))) < 2:
        yield [partial(work, path) for path in paths]
        return
    from concurrent.futures import Future, wait
    from multiprocessing import RawArray

    shares = RawArray("d", len(paths))

    def job(index: int) -> ResultT:
        return work(paths[index], partial(shares.__setitem__, index))

    def finish(index: int, future: Future[ResultT], on_progress: OnProgress) -> ResultT:
        while not wait([future], _POLL_S).done:
            on_progress(shares[index])
        return future.result()

    with forked(job, workers) as submit:
        yield [partial(finish, index, submit(index)) for index in range(len(paths))]
