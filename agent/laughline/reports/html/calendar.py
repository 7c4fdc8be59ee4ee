"""The coverage calendar: a row for each month, and in each day's cell its time by reason."""

from collections.abc import Iterator, Set
from datetime import date

from markupsafe import Markup

from laughline.analysis.coverage import Covered
from laughline.data.period import DAY_S, Period
from laughline.data.wording import REASONS, count, day_name, length
from laughline.reports.html.charts import svg, text

_TOP, _PITCH, _WIDTH, _ROW, _HEIGHT = 16, 29, 26, 23, 20
_MONTH = 31 * _PITCH
_MONTHS_A_CHART = 13  # a year may begin and end within a month


def calendars(
    period: Period, days: dict[date, Covered], breaks: Set[date], treated: Set[date]
) -> list[Markup]:
    """Return a chart for each year's worth of months, so that a long period can break between pages."""
    months: dict[date, list[date]] = {}
    for day in period.days():
        months.setdefault(day.replace(day=1), []).append(day)
    rows = list(months.values())
    starts = range(0, len(rows), _MONTHS_A_CHART)
    return [_calendar(rows[start : start + _MONTHS_A_CHART], days, breaks, treated) for start in starts]


def _calendar(
    months: list[list[date]], days: dict[date, Covered], breaks: Set[date], treated: Set[date]
) -> Markup:
    parts = [
        text((_x(n) + _WIDTH / 2) / _MONTH, 11, str(n), "middle", minor=n > 1 and n % 5 > 0)
        for n in range(1, 32)
    ]
    for row, month in enumerate(months):
        y = _TOP + row * _ROW
        parts.append(text(0, y + 14, f"{month[0]:%b %Y}", "end", dx=-6))
        for day in month:
            parts += _cell(day, days.get(day, Covered()), y, is_break=day in breaks)
            if day in treated:
                parts.append(f'<path class="treated" d="M{_x(day.day)} {y}h{_WIDTH}v{_HEIGHT}h-{_WIDTH}z"/>')
    return svg("Each day's time, by reason", (_MONTH, _TOP + _ROW * len(months)), parts, style="calendar")


def _x(day_of_month: int) -> int:
    return (day_of_month - 1) * _PITCH


def _cell(day: date, covered: Covered, y: int, *, is_break: bool) -> Iterator[str]:
    x, floor = _x(day.day), float(y + _HEIGHT)
    shares = [(reason, covered.seconds[reason]) for reason in REASONS if covered.seconds.get(reason, 0) >= 1]
    told = [f"{REASONS[reason]} {length(seconds)}" for reason, seconds in shares] or ["no record"]
    if covered.listening or covered.laughs:
        told.append(count(covered.laughs, "laugh"))
    if covered.untrusted_hours:
        told.append("clock not synchronised")
    yield f"<g><title>{day_name(day)}: {', '.join(told)}</title>"
    yield f'<path class="empty" d="M{x} {y}h{_WIDTH}v{_HEIGHT}h-{_WIDTH}z"/>'
    for reason, seconds in shares:
        height = _HEIGHT * seconds / max(covered.total, DAY_S - 3600)  # the shortest day there is
        if height >= 0.1 or reason == "listening":
            yield f'<path class="{reason}" d="M{x} {floor:.1f}h{_WIDTH}v-{max(height, 0.5):.1f}H{x}z"/>'
        floor -= height
    if covered.untrusted_hours:
        yield "".join(
            f'<path class="untrusted {part}" d="M{x + _WIDTH / 2} {y + _HEIGHT / 2}h0"/>'
            for part in ("rim", "core")
        )
    if is_break:
        yield f'<path class="edge" d="M{_x(day.day) - 1} {y - 2}v{_HEIGHT + 4}"/>'
    yield "</g>"
