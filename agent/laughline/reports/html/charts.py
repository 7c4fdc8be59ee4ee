"""Inline SVG charts over a period. A day with no value is left blank.

Only the drawing stretches with the page. Its labels keep their size, and a phone leaves out the `minor` ones.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import numpy as np
from markupsafe import Markup, escape

from laughline.analysis.change import Track
from laughline.analysis.points import Floats, Ordinals, Points
from laughline.data.period import Period
from laughline.data.treatments import Treatment
from laughline.data.wording import day_name

WIDE, SMALL = (920, 190), (270, 120)
_TOP, _BOTTOM = 16, 20
_PHONE_LABELS = 4  # along the axis
_MIN_SMOOTHED = 8  # points
_TREATMENT_TAGS = {"medication": "drug", "dbs": "DBS", "speech_therapy": "therapy", "illness": "illness"}
_TAG_WIDTH = 50


@dataclass(frozen=True)
class Line:
    """Values that may be joined: one microphone, and one model."""

    points: Points
    track: Track | None = None
    styles: Sequence[str] = ()  # a class for each point
    threshold: float | None = None
    is_joined: bool = False  # point to point, in place of a running mean


@dataclass(frozen=True)
class _Frame:
    period: Period
    width: int
    height: int
    ticks: list[float]

    def x(self, day: float) -> float:
        """Return where a day starts."""
        share = (day - self.period.first.toordinal()) / self.period.length
        return min(max(share, 0), 1) * self.width

    def y(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return self.height - _BOTTOM - min(max(share, 0), 1) * (self.height - _BOTTOM - _TOP)

    def points(self, days: Ordinals, values: Floats) -> list[str]:
        """Return the place of each value, in the middle of its day."""
        xs = np.interp(days + 0.5 - self.period.first.toordinal(), [0, self.period.length], [0, self.width])
        ys = np.interp(values, [self.ticks[0], self.ticks[-1]], [self.height - _BOTTOM, _TOP])
        return list(map("{:.1f} {:.1f}".format, xs.tolist(), ys.tolist()))

    def box(self, style: str, days: tuple[float, float], values: tuple[float, float]) -> str:
        (left, right), (bottom, top) = map(self.x, days), map(self.y, values)
        return f'<path class="{style}" d="M{left:.1f} {bottom:.1f}V{top:.1f}H{right:.1f}V{bottom:.1f}z"/>'

    def level(self, style: str, days: tuple[float, float], value: float) -> str:
        return f'<path class="{style}" d="M{self.x(days[0]):.1f} {self.y(value):.1f}H{self.x(days[1]):.1f}"/>'


def time_chart(
    title: str,
    period: Period,
    lines: Sequence[Line],
    *,
    treatments: Sequence[Treatment],
    breaks: Sequence[tuple[date, str]] = (),
    size: tuple[int, int] = SMALL,
    include: Sequence[float] = (),
    bars: bool = False,
) -> Markup:
    """Draw lines that each have a point in the period. The axis reaches every value of `include`."""
    baselines = [line.track.baseline.mean for line in lines if line.track and line.track.baseline]
    values = np.concatenate([*(line.points.values for line in lines), include, baselines])
    frame = _Frame(period, *size, _ticks(float(values.min()), float(values.max())))
    parts = [part for line in lines for part in _backdrop(frame, line)]
    parts += _axes(frame)
    for line in lines:
        if line.threshold is not None:
            parts.append(
                frame.level("threshold", (line.points.days[0], line.points.days[-1] + 1), line.threshold)
            )
        parts += _bars(frame, line) if bars else [*_dots(frame, line), _smoothed(frame, line)]
    parts += _breaks(frame, breaks)
    parts += _treatments(frame, treatments)
    return svg(title, size, parts, style="wide chart" if size == WIDE else "chart")


def sparkline(title: str, period: Period, points: Sequence[tuple[int, float]]) -> Markup:
    top, first = max(value for _, value in points) or 1, period.first.toordinal()
    strokes = "".join(
        f"M{(day - first + 0.5) / period.length * 120:.0f} 26v-{1 + value / top * 23:.0f}"
        for day, value in points
    )
    return svg(title, (120, 26), [f'<path d="{strokes}"/>'], style="spark")


def svg(title: str, size: tuple[int, int], parts: Sequence[str], *, style: str) -> Markup:
    """Wrap trusted markup as a chart, whose drawing stretches and whose labels do not."""
    labels = "".join(part for part in parts if part.startswith("<text"))
    drawing = "".join(part for part in parts if not part.startswith("<text"))
    return Markup(
        '<svg class="{0}" height="{2}" role="img" aria-label="{3}">'
        '<svg viewBox="0 0 {1} {2}" preserveAspectRatio="none">{4}</svg>{5}</svg>'
    ).format(style, *size, title, Markup(drawing), Markup(labels))


def text(
    share: float, y: float, words: str, anchor: str, *, dx: int = 0, minor: bool = False, style: str = ""
) -> str:
    """Return a label at a `share` of the chart's width, moved by `dx` pixels."""
    classes = f"{style} minor".strip() if minor else style
    style = f' class="{classes}"' if classes else ""
    return f'<text x="{share:.1%}" y="{y:.0f}" dx="{dx}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def _ticks(low: float, high: float) -> list[float]:
    """Return three to six round values that take in both ends."""
    span = max(high - low, abs(high) * 0.02) or 1
    unit = 10 ** math.floor(math.log10(max(span, 1e-6) / 3))
    step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 4)
    first = math.floor(low / step)
    return [i * step for i in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _axes(frame: _Frame) -> Iterator[str]:
    for tick in frame.ticks:
        yield frame.level("grid", (0, math.inf), tick)
        yield text(0, frame.y(tick) + 4, f"{tick:g}", "end", dx=-5)
    period, room = frame.period, frame.width // 66
    if period.length <= 62:
        marks = [(day, 0.5, f"{day.day} {day:%b}") for day in period.days()]
    else:
        pattern = "%b ’%y" if period.length > 366 else "%b"
        marks = [(day, 0, day.strftime(pattern)) for day in period.month_starts()]
    marks = marks[:: math.ceil(len(marks) / room)]
    for i, (day, offset, label) in enumerate(marks):
        x = frame.x(day.toordinal() + offset)
        yield f'<path class="tick" d="M{x:.1f} {frame.height - _BOTTOM}v4"/>'
        is_minor = i % math.ceil(len(marks) / _PHONE_LABELS) > 0
        anchor = "end" if x > frame.width - 20 else "middle"
        yield text(x / frame.width, frame.height - 4, label, anchor, minor=is_minor)


def _backdrop(frame: _Frame, line: Line) -> Iterator[str]:
    days = int(line.points.days[0]), int(line.points.days[-1]) + 1
    if line.track and (baseline := line.track.baseline):
        for shift in line.track.shifts:
            yield frame.box("flagged", (shift.onset, shift.until + 1), (-math.inf, math.inf))
        yield frame.box("band", days, (baseline.mean - baseline.sd, baseline.mean + baseline.sd))
        yield frame.level("baseline", days, baseline.mean)


def _dots(frame: _Frame, line: Line) -> Iterator[str]:
    paths: dict[str, list[str]] = {}
    styles = line.styles or ["many" if len(line.points.days) > 60 else "few"] * len(line.points.days)
    for point, style in zip(frame.points(line.points.days, line.points.values), styles, strict=True):
        paths.setdefault(style, []).append(f"M{point}h0")
    for style, points in paths.items():
        yield f'<path class="dots {style}" d="{"".join(points)}"/>'


def _bars(frame: _Frame, line: Line) -> Iterator[str]:
    half = min(0.4, frame.period.length / 40) if frame.period.length < 150 else frame.period.length / 400
    for day, value in zip(line.points.days.tolist(), line.points.values.tolist(), strict=True):
        yield frame.box("bar", (day + 0.5 - half, day + 0.5 + half), (0, value))
        if len(line.points.days) <= 31:
            share, is_minor = frame.x(day + 0.5) / frame.width, len(line.points.days) > _PHONE_LABELS
            yield text(share, frame.y(value) - 4, f"{value:,.0f}", "middle", minor=is_minor)


def _smoothed(frame: _Frame, line: Line) -> str:
    """Draw a running mean over two weeks, or five of weekly values. It stops at a gap."""
    if line.is_joined:
        return f'<path class="mean" d="M{"L".join(frame.points(*line.points))}"/>'
    if len(line.points.days) < _MIN_SMOOTHED:
        return ""
    reach = 7 if np.median(np.diff(line.points.days)) <= 2 else 17
    means = line.points.running_mean(reach)
    moves = ["M", *("L" if b - a < reach else "M" for a, b in pairwise(line.points.days.tolist()))]
    path = "".join(
        move + point for move, point in zip(moves, frame.points(line.points.days, means), strict=True)
    )
    return f'<path class="mean" d="{path}"/>'


def _breaks(frame: _Frame, breaks: Sequence[tuple[date, str]]) -> Iterator[str]:
    labelled = -math.inf
    for day, what in sorted(breaks):
        x = frame.x(day.toordinal())
        yield f'<path class="break" d="M{x:.1f} 3V{frame.height - _BOTTOM}"/>'
        if x - labelled > 100:
            anchor, dx = ("start", 4) if x < frame.width / 2 else ("end", -4)
            yield text(x / frame.width, 11, f"new {what}", anchor, dx=dx, minor=labelled >= 0)
            labelled = x


def _treatments(frame: _Frame, treatments: Sequence[Treatment]) -> Iterator[str]:
    """Mark each treatment with a line, and with a word where there is room for one."""
    labelled = -math.inf
    for each in (each for each in treatments if frame.period.holds(each.day)):
        x, title = (
            frame.x(each.day.toordinal()),
            escape(f"{day_name(each.day)}: {each.label}. {each.note}".strip()),
        )
        path = f"M{x:.1f} {_TOP}V{frame.height - _BOTTOM}"
        yield f'<path class="treatment" d="{path}"><title>{title}</title></path>'
        if x - labelled > _TAG_WIDTH:
            anchor, dx = ("start", 4) if x < frame.width - _TAG_WIDTH else ("end", -4)
            yield text(
                x / frame.width,
                _TOP + 11,
                _TREATMENT_TAGS.get(each.kind, "event"),
                anchor,
                dx=dx,
                style="tag",
            )
            labelled = x
