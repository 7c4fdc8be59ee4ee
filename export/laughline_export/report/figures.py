"""A report's charts, as SVG inside the page."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence

import matplotlib as mpl
import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from laughline_export.evaluation.calibration import Calibration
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
Size = tuple[float, float]


def chart(caption: str, draw: Callable[[Axes], None], size: Size = (4.3, 3.4)) -> Figure:
    """Return whatever `draw` puts on a pair of axes, in the report's style. `size` is in inches."""
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = matplotlib.figure.Figure(size, layout="constrained")
        draw(figure.subplots())
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return Figure(caption, "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode())


def roc_chart(caption: str, curves: Mapping[str, Mapping[str, Sequence[float]]]) -> Figure:
    """`curves` holds results of `metrics.roc`, by name."""

    def draw(axes: Axes) -> None:
        _diagonal(axes)
        for name, curve in curves.items():
            axes.plot(curve["false_positive_rate"], curve["sensitivity"], label=name)
        axes.set(xlabel="False positive rate", ylabel="Sensitivity")
        axes.legend(loc="lower right")

    return chart(caption, draw)


def calibration_chart(caption: str, result: Calibration) -> Figure:
    def draw(axes: Axes) -> None:
        _diagonal(axes)
        axes.plot(result.mean_score, result.patient_share, "o-")
        axes.set(xlabel="Mean score", ylabel="Share who are patients")

    return chart(caption, draw)


def null_chart(caption: str, null: Sequence[float], observed: float) -> Figure:
    """Show an AUC against those from shuffled labels."""

    def draw(axes: Axes) -> None:
        axes.hist(null, np.linspace(0, 1, 41).tolist(), color=GREY, label="Shuffled labels")
        axes.axvline(observed, color=COLOURS[1], linewidth=2, label="Real labels")
        axes.set(xlabel="AUC", ylabel="Shuffles")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(loc="upper left")

    return chart(caption, draw)


def line_chart(
    caption: str, lines: Mapping[str, tuple[ArrayLike, ArrayLike]], *, x_label: str, y_label: str
) -> Figure:
    """`lines` holds each line's x, which is a count, and y."""

    def draw(axes: Axes) -> None:
        for name, (x, y) in lines.items():
            axes.plot(x, y, "o-", markersize=4, label=name)
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y", alpha=0.3)
        if len(lines) > 1:
            axes.legend()

    return chart(caption, draw)


def bar_chart(caption: str, values: Mapping[str, float], *, x_label: str) -> Figure:
    def draw(axes: Axes) -> None:
        colours = [COLOURS[1 if value < 0 else 0] for value in values.values()]
        axes.barh(list(values), list(values.values()), color=colours)
        axes.invert_yaxis()
        axes.set(xlabel=x_label)

    return chart(caption, draw, (6.0, 0.7 + 0.22 * len(values)))


def auc_chart(caption: str, estimates: Mapping[str, tuple[float, Sequence[float]]]) -> Figure:
    """Show AUCs and their intervals against chance."""

    def draw(axes: Axes) -> None:
        axes.axvline(0.5, color=GREY, linestyle="--", linewidth=1)
        for row, (value, ends) in enumerate(estimates.values()):
            axes.plot(ends, [row, row], color=COLOURS[0])
            axes.plot(value, row, "o", color=COLOURS[0])
        axes.set_yticks(range(len(estimates)), list(estimates))
        axes.set(xlabel="AUC, with its 95% interval", xlim=(-0.02, 1.02), ylim=(len(estimates) - 0.5, -0.5))

    return chart(caption, draw, (7.0, 0.8 + 0.28 * len(estimates)))


def _diagonal(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
