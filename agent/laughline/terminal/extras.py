"""Reaches the clinic's and training's code through entry points, so that the agent imports neither."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from laughline.data.errors import LaughlineError


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Turn a missing library into the advice to install the extra that brings it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise LaughlineError(
            f"this needs the {extra} extra ({error.name} is missing): "
            f"run `pip install '.[{extra}]'` in a clone"
        ) from error


def entry_point(name: str) -> Any:
    """Load the command or function that pyproject.toml registers under a name."""
    from importlib.metadata import entry_points  # it is slow to import, and most commands need none

    return entry_points(group="laughline.commands")[name].load()
