from datetime import date

from msgspec.structs import replace

from laughline.analysis.findings import Findings, Request
from laughline.data.patients import Rating
from laughline.data.period import DAY_S
from laughline.data.treatments import Treatment
from laughline.data.wording import NO_CAUSE
from laughline.reports.html.pages import patient_context, patient_page, with_code
from tests.support.homes import NOW, check, home


def test_checks_before_and_after_a_dose_on_the_same_days_stand_side_by_side_and_in_words():
    checks = [
        check(f"{dose}{week}", NOW - 7 * week * DAY_S, medication=dose, measures={"hnr_db": level + week % 2})
        for week in range(16)
        for dose, level in (("over_6h", 14), ("1_to_3h", 20))
    ]
    checks[::2] = [replace(each, model="installed-for-some") for each in checks[::2]]
    context = patient_context(Findings(replace(home(3), checks=checks), Request(now=NOW)))
    (row,) = next(group.rows for group in context["sheet"] if group.title == "Vowels")
    assert row.means == {"before": ("14.5", "14.5"), "after": ("20.5", "20.5")}
    assert row.verdict == "No change."
    assert row.detail.endswith("It is 6.00 dB higher after a dose.")


def test_a_treatment_is_on_every_chart_and_each_label_of_rating_has_its_own():
    day = date(2026, 5, 20)
    ratings = [
        Rating(day, 62, part="total"),
        Rating(day, 31, part="III"),
        Rating(date(2026, 6, 9), 33, part="III"),
    ]
    request = Request(now=NOW, treatments=[Treatment(day, "dbs")], ratings=ratings)
    found = Findings(home(60, has_print=True), request)
    page = patient_page(found)
    assert page.count('class="treatment"') == page.count('chart" height=') > 30
    assert page.count('class="treated"') == 1
    captions = {panel.title: panel.caption for panel in patient_context(found)["rating_panels"]}
    assert captions["UPDRS part III"] == "2 ratings; the latest is 33, on 9 Jun 2026"
    assert captions["UPDRS total"] == "1 rating; the latest is 62, on 20 May 2026"
    assert "Everyday speech: Pitch spread (SD)" in captions


def test_a_notice_that_never_changes_is_said_once():
    page = patient_page(Findings(home(110, has_print=True, shifts={"pitch_hz": (40, 1.3)}), Request(now=NOW)))
    for notice in (NO_CAUSE, "No laugh screening model", "scores say nothing about disease", "nobody else's"):
        assert page.lower().count(notice.lower()) == 1


def test_a_command_is_set_in_code_type_and_the_rest_stays_text():
    assert with_code("<b> run `a <i>`") == "&lt;b&gt; run <code>a &lt;i&gt;</code>"
