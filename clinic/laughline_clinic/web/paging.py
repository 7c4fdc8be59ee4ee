"""Cuts a long list into pages."""

from typing import Any, NamedTuple

from flask import request, url_for

PAGE_ROWS = 100


class Page(NamedTuple):
    rows: list[Any]
    total: int
    first: int  # the number of its first row, from 1
    previous: str | None
    following: str | None


def paged(rows: list[Any], argument: str = "page", size: int = PAGE_ROWS) -> Page:
    last = max(1, -(-len(rows) // size))
    number = min(max(request.args.get(argument, 1, type=int), 1), last)
    kept = {
        name: value for name, value in request.args.items() if name in ("q", "state", "clinical", "technical")
    }

    def link(to: int) -> str | None:
        arguments: dict[str, Any] = kept | {argument: to}
        return (
            url_for(str(request.endpoint), **arguments, **(request.view_args or {}))
            if 1 <= to <= last
            else None
        )

    start = (number - 1) * size
    return Page(rows[start : start + size], len(rows), start + 1, link(number - 1), link(number + 1))
