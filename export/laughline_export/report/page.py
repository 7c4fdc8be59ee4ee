"""The parts of a report, and writing it. All text is escaped; a plain string is a paragraph."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import msgspec
import numpy as np

RESULTS_FORMAT = 1


class Cell(NamedTuple):
    """A figure, and in small type its interval or other detail."""

    text: str
    detail: str = ""
    strong: bool = False


class ReportTable(NamedTuple):
    """The first column names the row. Floats get two decimals; a `folded` table opens on a click."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell | str | float | None]]
    note: str = ""
    folded: bool = False


class Figure(NamedTuple):
    caption: str
    source: str  # a data URI


class Row(NamedTuple):
    """Figures side by side."""

    figures: Sequence[Figure]


class KeyFigures(NamedTuple):
    """A few figures in large type, by name."""

    cells: Mapping[str, Cell]


Block = str | ReportTable | Figure | Row | KeyFigures


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Report(NamedTuple):
    title: str
    subtitle: str
    sections: Sequence[Section]
    cautions: Sequence[str] = ()  # shown above everything else


def estimate(results: Mapping[str, Any], name: str, style: str = ".2f", *, strong: bool = False) -> Cell:
    """Return the cell for `results[name]`, with `<name>_interval` where there is one."""
    ends = [format(end, style) for end in results.get(f"{name}_interval", ())]
    return Cell(format(results[name], style), " to ".join(ends), strong)


def publish(directory: Path, report: Report, results: Mapping[str, Any], *lines: str, as_json: bool) -> str:
    """Write report.html and results.json, and return what the command prints: the JSON, or else `lines`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "cell": _cell}
    release = version("laughline")
    page = environment.get_template("page.html").render(report=report, release=release)
    data = msgspec.json.encode({"format": RESULTS_FORMAT, "laughline": release, **results}, enc_hook=_plain)
    text = msgspec.json.format(data, indent=1).decode()
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "results.json").write_text(f"{text}\n", encoding="utf-8")
    (path := directory / "report.html").write_text(page, encoding="utf-8")
    return (
        text
        if as_json
        else "\n".join([*lines, *(f"! {each}" for each in report.cautions), f"Report: {path}"])
    )


def _cell(value: Cell | str | float | None) -> Cell:
    if isinstance(value, Cell):
        return value
    if isinstance(value, float | np.floating):
        return Cell(f"{value:.2f}" if np.isfinite(value) else "–")
    return Cell("–" if value is None else str(value))


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise NotImplementedError(f"results.json cannot hold a {type(value).__name__}")
