"""A report's charts, as SVG inside the page."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from laughline_export.report.page import Figure

# Told apart under every common colour blindness.
COLOURS = ("#0b6380", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
GREY = "#98a2ad"
_STYLE = {
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "font.size": 9,
    "legend.frameon": False,
    "svg.hashsalt": "laughline",  # the same results give the same bytes
    "text.parse_math": False,
}
_styled = mpl.rc_context(_STYLE)  # type: ignore[arg-type]


@_styled
def roc_chart(caption: str, curves: Mapping[str, Mapping[str, Sequence[float]]]) -> Figure:
    """Draw results of `metrics.roc`, by name."""
    axes = _unit_square("False positive rate", "Sensitivity")
    for name, curve in curves.items():
        axes.plot(curve["false_positive_rate"], curve["sensitivity"], label=name)
    axes.legend(loc="lower right")
    return _svg(caption, axes)


@_styled
def calibration_chart(caption: str, result: Mapping[str, Any]) -> Figure:
    axes = _unit_square("Mean score", "Share who are patients")
    axes.plot(result["mean_score"], result["patient_share"], "o-")
    return _svg(caption, axes)


@_styled
def null_chart(caption: str, null: Sequence[float], observed: float) -> Figure:
    """Show an AUC against those from shuffled labels."""
    axes = _axes("AUC", "Shuffles")
    axes.hist(null, np.linspace(0, 1, 41).tolist(), color=GREY, label="Shuffled labels")
    axes.axvline(observed, color=COLOURS[1], linewidth=2, label="Real labels")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="upper left")
    return _svg(caption, axes)


@_styled
def line_chart(caption: str, lines: Mapping[str, Sequence[float]], x_label: str, y_label: str) -> Figure:
    """Draw each line's values at 1, 2, and so on."""
    axes = _axes(x_label, y_label)
    for name, values in lines.items():
        axes.plot(range(1, len(values) + 1), values, "o-", markersize=4, label=name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y", alpha=0.3)
    axes.legend()
    return _svg(caption, axes)


@_styled
def bar_chart(caption: str, values: Mapping[str, float], x_label: str) -> Figure:
    axes = _axes(x_label, inches=(6.0, 0.7 + 0.22 * len(values)))
    axes.barh(
        list(values),
        list(values.values()),
        color=[COLOURS[1] if v < 0 else COLOURS[0] for v in values.values()],
    )
    axes.invert_yaxis()
    return _svg(caption, axes)


@_styled
def auc_chart(caption: str, estimates: Mapping[str, Mapping[str, Any]]) -> Figure:
    """Show each result's `auc` and `auc_interval` against chance."""
    axes = _axes("AUC, with its 95% interval", inches=(7.0, 0.8 + 0.28 * len(estimates)))
    axes.axvline(0.5, color=GREY, linestyle="--", linewidth=1)
    for row, found in enumerate(estimates.values()):
        axes.plot(found["auc_interval"], [row, row], "-", found["auc"], row, "o", color=COLOURS[0])
    axes.set_yticks(range(len(estimates)), list(estimates))
    axes.set(xlim=(-0.02, 1.02), ylim=(len(estimates) - 0.5, -0.5))
    return _svg(caption, axes)


def _axes(x_label: str, y_label: str = "", inches: tuple[float, float] = (4.3, 3.4)) -> Axes:
    return matplotlib.figure.Figure(inches, layout="constrained").add_subplot(xlabel=x_label, ylabel=y_label)


def _unit_square(x_label: str, y_label: str) -> Axes:
    axes = _axes(x_label, y_label)
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1)
    return axes


def _svg(caption: str, axes: Any) -> Figure:
    axes.figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return Figure(caption, "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode())
