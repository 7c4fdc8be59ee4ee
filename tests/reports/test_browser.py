from datetime import date

import pytest
from axe_playwright_python.sync_playwright import Axe
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from laughline.analysis.findings import Findings, Request
from laughline.analysis.simulation import DEMONSTRATION, Story, simulate
from laughline.data.records import Replay
from laughline.data.treatments import Treatment
from laughline.reports.html.pages import patient_page
from tests.support.environment import program
from tests.support.homes import NOW, REAL, check, home, hour
from tests.support.in_process import run

MARKUP = '</text><img src=x><b id="injected">'


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        yield browser.new_page()
        browser.close()


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "the clinic #1" / "cohort.html"
    run("demo", "--report", "--out", path.parent)
    return path.as_uri()


def column(tab, number):
    return [text.strip() for text in tab.locator(f"tbody tr > :nth-child({number})").all_inner_texts()]


def test_the_cohort_starts_with_what_needs_a_look_and_sorts(tab, cohort):
    tab.goto(cohort)
    assert column(tab, 2)[:4] == ["Silent", "Silent", "Changed", "Changed"]
    for reverse in (False, True):
        tab.get_by_role("button", name="Laughs an hour").click()
        assert column(tab, 6) == sorted(column(tab, 6), key=float, reverse=reverse)
    assert Axe().run(tab).violations_count == 0


def test_a_row_leads_to_a_report_that_loads_nothing_and_fits_paper_and_a_phone(tab, cohort):
    tab.goto(cohort)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.get_by_role("link", name="home-01").click()
    tab.wait_for_selector("footer")
    assert tab.inner_text("h1") == "home-01"
    assert requests == [tab.url]
    assert Axe().run(tab).generate_snapshot() == ""
    for media, width in ("print", 695), ("screen", 380):  # A4 within its margins
        tab.emulate_media(media=media)
        tab.set_viewport_size({"width": width, "height": 900})
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
    tab.get_by_role("link", name="all devices").click()
    tab.wait_for_url(cohort)


def test_the_fullest_consultation_summary_fits_one_sheet(tab):
    shifts = dict.fromkeys(
        ["f0_sd_semitones", "pause_percent", "hnr_db", "f0_hz", "bursts", "pitch_hz"], (40, 0.6)
    )
    story = Story("home", days=150, shifts=shifts, has_print=True, reads=True, dose_helps=True, check_every=3)
    treatments = [Treatment(date(2026, 5, day), "medication", "A long note. " * 40) for day in range(1, 9)]
    request = Request(now=NOW, treatments=treatments, ratings=DEMONSTRATION[0].ratings(date(2026, 6, 15)))
    tab.set_content(patient_page(Findings(simulate(story, now=NOW, seed=0), request)))
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 695, "height": 900})
    assert tab.locator(".sheet [scope=row]").count() == 12
    box = tab.locator(".consultation").bounding_box()
    assert box["y"] + box["height"] <= 957  # US Letter, which is shorter than A4, within its margins


def test_each_printed_sheet_names_the_patient_and_a_wide_table_keeps_its_labels(tab):
    code = 'Peña "7" </style>'
    tab.set_content(patient_page(Findings(replace(home(40), patient=code), Request(now=NOW))))
    rules = "[...document.styleSheets[0].cssRules].filter(rule => rule instanceof CSSPageRule)"
    assert 'Patient Peña \\"7\\" </style>' in tab.evaluate(f"{rules}.map(rule => rule.cssText).join()")
    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": 380, "height": 900})
    table = tab.get_by_role("group", name="Latest checks")
    assert table.evaluate("box => (box.scrollLeft = 300, box.scrollLeft)") == 300
    assert table.locator("tbody th").first.bounding_box()["x"] == pytest.approx(
        table.bounding_box()["x"], abs=1
    )


def test_a_devices_text_stays_text(tab):
    snapshot = replace(
        home(3),
        hours=[hour(NOW - 7200), hour(NOW - 3600, microphone=MARKUP)],
        models=[replace(REAL, id=MARKUP, warnings=[MARKUP], evaluation={"summary": MARKUP})],
        replays=[Replay(date(2026, 6, 15), MARKUP, 1, 1.0, 1)],
        checks=[check(str(i), NOW - i, pseudonym=MARKUP, model=MARKUP, score=0.5) for i in range(1, 4)],
    )
    tab.set_content(
        patient_page(
            Findings(snapshot, Request(now=NOW, treatments=[Treatment(date(2026, 6, 15), MARKUP, MARKUP)]))
        )
    )
    assert tab.locator("#injected, img").count() == 0
    assert MARKUP in tab.inner_text("main")
