"""The register's forms: they ask before moving data, can be undone, and overwrite no colleague."""

import html
import re

import pytest

from laughline_clinic.register.archive import Archive
from tests.support.homes import days_ago

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def hidden(page, name):
    return html.unescape(re.search(rf'name="{name}" value="(.*?)"', page.text)[1])


def test_a_stale_form_is_refused_and_names_the_colleague(visit):
    nurse = visit("clinician")
    seen = hidden(nurse.get("/patient?code=PD-007"), "seen")
    assert nurse.post("/patients", code="PD-007", birth_year="1950", seen=seen).status_code == 303
    stale = nurse.post("/patients", code="PD-007", note="newer", seen=seen)
    assert (stale.status_code, "Clinician changed this record" in stale.text) == (400, True)
    assert "born 1950" in nurse.get("/patient?code=PD-007").text


def test_taking_another_patients_device_asks_first_and_is_undone_from_the_log(visit, clinic):
    nurse, form = visit("clinician"), {"code": "NEW", "device": "home-1", "first": str(days_ago(30))}
    nurse.post("/patients", code="NEW", is_new="yes")
    asked = nurse.post("/patient/assign", **form)
    assert (asked.status_code, "from PD-007 to NEW" in asked.text, Archive(clinic).of_patient("NEW")) == (
        409,
        True,
        [],
    )
    assert nurse.post("/patient/assign", agreed="some other words", **form).status_code == 409
    nurse.post("/patient/assign", agreed=hidden(asked, "agreed"), **form)
    assert Archive(clinic).of_patient("PD-007") == []
    undo = re.search(r'action="(/changes/\d+/undo)"', nurse.get("/log").text)[1]
    nurse.post(undo, agreed=hidden(nurse.post(undo), "agreed"))
    assert [each.id for part in Archive(clinic).of_patient("PD-007") for each in part.checks] == ["c"]


def test_a_code_is_corrected_and_a_withdrawal_lists_what_it_will_delete(visit):
    nurse = visit("clinician")
    assert nurse.post("/patients", code="PD-007", new_code="PD-070").location.endswith("code=PD-070")
    assert re.search(r"\d days and 1 check on home-1", nurse.get("/patient/withdraw?code=PD-070").text)
