"""The parts of a report, and writing it. All text is escaped; a plain string is a paragraph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import msgspec
import numpy as np

RESULTS_FORMAT = 1


@dataclass(frozen=True)
class Cell:
    """A figure, and in small type its interval or other detail."""

    text: str
    detail: str = ""
    strong: bool = False


@dataclass(frozen=True)
class Table:
    """The first column names the row. Floats get two decimals; a `folded` table opens on a click."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell | str | float | None]]
    note: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Figure:
    caption: str
    source: str  # a data URI


@dataclass(frozen=True)
class Row:
    """Figures side by side."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Headline:
    """A few figures in large type, by name."""

    cells: Mapping[str, Cell]


@dataclass(frozen=True)
class Caution:
    text: str


Block = str | Table | Figure | Row | Headline | Caution


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: Sequence[Section]
    cautions: Sequence[str] = ()  # shown above everything else


def estimate(results: Mapping[str, Any], name: str, *, percent: bool = False, strong: bool = False) -> Cell:
    """Return the cell for `results[name]`, with `<name>_interval` where there is one."""
    style = ".0%" if percent else ".2f"
    ends = [format(end, style) for end in results.get(f"{name}_interval", ())]
    return Cell(format(results[name], style), " to ".join(ends), strong)


def write_report(directory: Path, report: Report, results: Mapping[str, Any]) -> Path:
    """Write report.html and results.json, which may hold dataclasses and arrays. Return the page's path."""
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
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "results.json").write_bytes(msgspec.json.format(data, indent=1) + b"\n")
    (directory / "report.html").write_text(page, encoding="utf-8")
    return directory / "report.html"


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
