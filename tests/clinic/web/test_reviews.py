"""A review is never lost, and never overwrites a colleague's."""

import re
import time

import pytest

from laughline.data.period import today
from laughline_clinic.db import audit
from laughline_clinic.db.connection import writing
from laughline_clinic.register.withdrawal import discard_visit
from laughline_clinic.review.overviews import refresh
from laughline_clinic.review.queue import queue
from laughline_clinic.web import users
from tests.clinic.web.conftest import PASSWORD
from tests.support.clinics import change
from tests.support.environment import ROOT

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def positive(clinic):
    """Return the flag, and each of its reviews."""
    with clinic.connect() as connection:
        (flag,) = [
            each for each in queue(connection, today(), everything=True) if each.kind == "positive_score"
        ]
        return flag, [(row.who, row.action, row.detail) for row in audit.about_flags(connection, [flag.id])]


def test_a_review_that_meets_a_colleagues_keeps_its_note_and_says_why(visit, clinic):
    with writing(clinic) as connection:
        users.add_user(connection, "test", "second", PASSWORD, None)
    first, second, address = visit("clinician"), visit("second"), f"/flags/{positive(clinic)[0].id}"
    first.post(address, action="close", note="Seen today", reviewed=0)
    second.post(address, action="snooze", note="No answer", reviewed=0)
    flag, reviews = positive(clinic)
    assert (flag.state, reviews) == (
        "closed",
        [("clinician", "closed", "Seen today"), ("second", "wrote on", "No answer")],
    )
    assert "clinician closed this flag while you had it open" in second.get("/").text


def test_a_review_that_meets_an_ended_login_is_saved_after_the_next(visit, clinic):
    nurse, (flag, _) = visit(), positive(clinic)
    asked = nurse.http.post(
        f"/flags/{flag.id}", data={"action": "acknowledge", "note": "Rang <her>", "reviewed": 0}
    )
    assert ("Your login had ended" in asked.text, "Rang &lt;her&gt;" in asked.text, positive(clinic)[1]) == (
        True,
        True,
        [],
    )
    review = {"flag": flag.id, "action": "acknowledge", "note": "Rang <her>", "reviewed": 0}
    assert all(f'name="{name}"' in asked.text for name in review)
    assert "Rang &lt;her&gt;" in nurse.post("/login", name="clinician", password="wrong", **review).text
    nurse.post("/login", name="clinician", password=PASSWORD, **review)
    assert positive(clinic)[1] == [("clinician", "acknowledged", "Rang <her>")]


@pytest.mark.parametrize("action", ["acknowledge", "snooze", "close"])
def test_any_review_can_be_reopened(visit, clinic, action):
    nurse, (flag, _) = visit("clinician"), positive(clinic)
    nurse.post(f"/flags/{flag.id}", action=action)
    assert 'value="reopen"' in nurse.get(f"/?state={positive(clinic)[0].state}").text


def test_logging_in_returns_to_the_page_that_was_asked_for_and_to_no_other_site(visit):
    for asked, back in ("/patient?code=PD-007", "/patient?code=PD-007"), ("/no/such/page", "/"):
        (nurse := visit()).get(asked)
        assert nurse.log_in("clinician").location == back


def test_a_note_stays_on_the_patients_page_after_its_flag_has_gone(visit, clinic):
    nurse = visit("clinician")
    nurse.post(f"/flags/{positive(clinic)[0].id}", action="close", note="Her son did that check")
    with clinic.connect() as connection:
        visit_id = connection.exec_driver_sql("SELECT visit FROM checks").scalar_one()
    change(clinic, discard_visit, visit_id)
    refresh(clinic, time.time())
    assert re.search(
        r"Notes on earlier flags.*Her son did that check", nurse.get("/patient?code=PD-007").text, re.DOTALL
    )


def test_a_download_is_named_after_its_patient(visit):
    named = visit("clinician").get("/download?file=visits.csv&code=pd-007").headers["Content-Disposition"]
    assert f"laughline-PD-007-{today()}-visits.csv" in named


def test_the_help_is_the_manual_and_each_of_its_links_leads_somewhere(visit):
    nurse = visit("clinician")
    pages = {path.name: nurse.get(f"/help/{path.name}").text for path in (ROOT / "docs").glob("*.md")}
    assert 'href="/help/clinic.md"' in nurse.get("/").text
    links = [
        (page, name or page, anchor)
        for page, text in pages.items()
        for name, anchor in re.findall(r'<a href="(?!/|http)([^"#]*)#?([^"]*)"', text)
    ]
    broken = [
        link
        for link in links
        if link[1] not in pages or (link[2] and f'id="{link[2]}"' not in pages[link[1]])
    ]
    assert (len(links) > 100, broken) == (True, [])
