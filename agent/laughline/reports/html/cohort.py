"""The cohort page: a row for each device, with those that need a look at the top."""

import hashlib
from base64 import b64encode
from collections.abc import Callable, Iterable
from datetime import date
from importlib.resources import files

from markupsafe import Markup

from laughline.analysis.findings import Request
from laughline.analysis.overview import Overview
from laughline.analysis.trends import RECENT_DAYS
from laughline.data.wording import NOT_ENOUGH, count
from laughline.reports.html.pages import templates

STATUSES = {
    "silent": "Silent",
    "changed": "Changed",
    "attention": "Needs attention",
    "unheard": "Not heard",
    "unusual": "Unusual lately",
    "unknown": NOT_ENOUGH.capitalize(),
    "steady": "No change",
}


def by_urgency(rows: Iterable[Overview]) -> list[Overview]:
    return sorted(rows, key=lambda row: (list(STATUSES).index(row.status), -len(row.findings), row.name))


def cohort_page(
    rows: list[Overview], request: Request, *, link: Callable[[str], str] | None, unknown_refused: int = 0
) -> str:
    script = files("laughline.reports.html").joinpath("templates/sort.js").read_text(encoding="utf-8")
    return (
        templates()
        .get_template("cohort.html")
        .render(
            rows=rows,
            day=min(request.last or date.max, date.fromtimestamp(request.now)),  # noqa: DTZ012 - the reader's own day
            statuses=STATUSES,
            recent_days=RECENT_DAYS,
            first=request.first,
            link=link,
            unknown_refused=unknown_refused,
            script=Markup(script),
            script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def cohort_sentence(rows: list[Overview]) -> str:
    n = {status: sum(row.status == status for row in rows) for status in STATUSES}
    return (
        f"{count(len(rows), 'device')}: {n['silent']:,} silent, {n['changed']:,} with a sustained change, "
        f"{n['attention']:,} that need attention for another reason, "
        f"{n['unheard']:,} not heard, {n['unusual']:,} unusual lately, "
        f"{n['unknown']:,} with {NOT_ENOUGH} to judge, and {n['steady']:,} with no change."
    )
