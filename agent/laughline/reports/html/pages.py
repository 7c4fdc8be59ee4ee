"""Renders the pages. Each is one file that loads nothing from anywhere."""

import re
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

from laughline.analysis.consultation import consultation
from laughline.analysis.findings import Findings
from laughline.analysis.flags import find_flags
from laughline.analysis.totals import replayed_measures
from laughline.data import wording
from laughline.data.records import MIN_EVENTS
from laughline.data.scores import NO_LAUGH_MODEL
from laughline.reports import evidence
from laughline.reports.html.calendar import calendars
from laughline.reports.html.charts import sparkline
from laughline.reports.html.consultation import dose_columns, rating_panels, sheet_groups
from laughline.reports.html.guided import guided_parts, is_crowd
from laughline.reports.html.panels import ambient_panels, replay_chart, score_panels
from laughline.reports.summary import SIMULATED, summarise


def with_code(sentence: str) -> Markup:
    """Set in code type what a sentence for the terminal has between backticks."""
    return Markup(re.sub("`(.*?)`", r"<code>\1</code>", str(escape(sentence))))


def css_string(words: str) -> Markup:
    """Quote any text for a style sheet, where neither HTML's nor JSON's escapes hold."""
    escaped = re.sub(r"[^A-Za-z0-9 ,.-]", lambda match: f"\\{ord(match[0]):06x} ", words)
    return Markup(f'"{escaped}"')


PAGE_GLOBALS: dict[str, Any] = {
    "words": wording,
    "evidence": evidence,
    "sparkline": sparkline,
    "NO_CAUSE": wording.NO_CAUSE,
    "NO_MODEL": with_code(NO_LAUGH_MODEL),
    "SIMULATED": SIMULATED,
    "MIN_LAUGHS": MIN_EVENTS,
    "SHEET_TREATMENTS": 4,  # the latest, which the consultation summary has room for
}


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("laughline.reports.html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # folding constants takes longer than the one rendering that it would speed
    )
    environment.globals |= PAGE_GLOBALS
    return environment


def patient_page(found: Findings, *, cohort_link: str | None = None) -> str:
    return templates().get_template("patient.html").render(patient_context(found), cohort_link=cohort_link)


def patient_context(found: Findings) -> dict[str, Any]:
    """Return what a home's page shows. A walk-up kiosk's lists whom to call back, and not each visitor."""
    flags, crowd = find_flags(found), is_crowd(found)
    sounds = [] if crowd else consultation(found)
    name = f"Patient {found.patient}" if found.patient else found.device
    return {
        "page_name": name,
        "sheet_name": css_string(f"{name}, simulated" if found.heartbeat.simulated else name),
        "sheet": sheet_groups(found, sounds),
        "dose_columns": dose_columns(sounds),
        "rating_panels": rating_panels(found, sounds),
        "found": found,
        "summary": summarise(found, flags),
        "calendars": calendars(
            found.period,
            found.days,
            {each.day for each in found.breaks},
            {each.day for each in found.treatments},
        ),
        "ambient": ambient_panels(found),
        "replay_chart": replay_chart(found),
        "replay_measures": replayed_measures(found.within.days),
        "call_back": [flag for flag in flags if flag.subject] if crowd else None,
        "parts": [] if crowd else guided_parts(found),
        "everyday_score_panels": score_panels(found, guided=False),
        "guided_score_panels": [] if crowd else score_panels(found, guided=True),
    }
