"""Who may see what."""

import re

import pytest

from laughline.data.period import today
from laughline_clinic.db import audit
from laughline_clinic.db.connection import writing
from laughline_clinic.register.archive import Archive
from laughline_clinic.review.queue import queue
from laughline_clinic.web import users

PAGES = ["/", "/patients", "/patient?code=PD-007", "/devices", "/devices/home-1", "/downloads", "/log"]
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def flag(clinic, kind):
    with clinic.connect() as connection:
        return next(each for each in queue(connection, today(), everything=True) if each.kind == kind)


@on_sqlite
def test_every_address_needs_a_login_and_every_form_its_token(visit):
    stranger, nurse = visit(), visit("clinician")
    for rule in visit.app.url_map.iter_rules():
        path = re.sub("<.*?>", "1", rule.rule)
        if path != "/login":
            answer = stranger.get(path) if "GET" in rule.methods else stranger.post(path)
            assert (answer.status_code, answer.location) == (303, "/login")
        if "POST" in rule.methods:
            assert "came from another site" in nurse.http.post(path).text


def test_a_technician_sees_no_clinical_data(visit, clinic):
    nurse, technician = visit("clinician"), visit("technician")
    dead = flag(clinic, "microphone_dead").id
    nurse.post(f"/flags/{dead}", action="reopen", note="her tremor is worse")
    secrets = ["PD-007", "f00d", "0.91", "Positive", "the mill", "her tremor", "Laughs per"]
    seen = "".join(nurse.get(path).text for path in PAGES)
    assert all(secret in seen for secret in secrets)
    answers = [technician.get(path) for path in [*PAGES, "/download?file=visits.csv"]]
    assert [answer.status_code for answer in answers] == [200, 403, 403, 200, 200, 403, 403, 403]
    assert not [secret for secret in secrets for answer in answers if secret in answer.text]
    assert ("Microphone dead" in answers[0].text, "9.9.9" in answers[3].text) == (True, True)
    assert technician.post(f"/flags/{flag(clinic, 'positive_score').id}", action="close").status_code == 404
    assert technician.post("/patient/withdraw", code="PD-007", confirmation="PD-007").status_code == 403
    store = Archive(clinic).stores["home-1"][0].store_id
    for path in ("/devices/home-1/refile", "/devices/home-1/stay", "/changes/1/undo", "/log/1/erase"):
        assert (
            technician.post(path, store=store, stay=store, name="home-2", patient="PD-007").status_code == 403
        )
    assert technician.post(f"/flags/{dead}", action="close").status_code == 303


@on_sqlite
def test_failed_logins_are_limited_for_that_name_until_it_has_a_new_password(visit, clinic):
    client = visit()
    assert [client.log_in("Clinician ", "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert client.log_in("clinician").status_code == 429
    assert client.log_in("technician").status_code == 303
    with writing(clinic) as connection:
        users.add_user(connection, "test", "clinician", "another long password", None)
    assert visit().log_in("clinician", "another long password").status_code == 303


@on_sqlite
def test_logging_out_or_removing_a_user_ends_a_copied_cookie(visit, clinic):
    nurse, copy, technician = visit("clinician"), visit(), visit("technician")
    copy.http.set_cookie("laughline-clinic", nurse.http.get_cookie("laughline-clinic").value)
    assert copy.get("/").status_code == 200
    nurse.post("/logout")
    with writing(clinic) as connection:
        users.remove_user(connection, "test", "Technician")
    assert [client.get("/").status_code for client in (copy, technician)] == [303, 303]


def test_who_saw_a_patient_is_logged_and_one_who_withdrew_is_in_no_page(visit, clinic):
    nurse = visit("clinician")
    nurse.post(f"/flags/{flag(clinic, 'positive_score').id}", action="acknowledge", note="phoned Maria")
    nurse.get("/patient?code=pd-007")
    assert "PD-007" in nurse.get("/download?file=visits.csv&code=PD-007").text
    with clinic.connect() as connection:
        logged = [(row.who, row.action) for row in audit.entries(connection, {"patient": "PD-007"})]
    assert logged[:2] == [("clinician", "saw a download"), ("clinician", "saw a patient")]

    assert nurse.post("/patient/withdraw", code="PD-007", confirmation="PD-008").status_code == 400
    nurse.post("/patient/withdraw", code="PD-007", confirmation="pd-007")
    paths = [
        *PAGES,
        "/?state=acknowledged",
        "/patients?q=mill",
        "/download?file=visits.csv",
        "/download?file=days.csv",
    ]
    seen = "".join(nurse.get(path).text for path in paths)
    assert not [secret for secret in ("PD-007", "f00d", "0.91", "the mill", "Maria") if secret in seen]


def test_bad_input_gets_its_cause(visit):
    nurse = visit("clinician")
    for answer, cause in (
        (nurse.post("/patients", code="pd-007", is_new="yes"), "already"),
        (nurse.post("/patients", code="new", birth_year="51"), "four digits"),
        (nurse.post("/patient/updrs", code="PD-007", day="2026-01-01", updrs="nan"), "between 0 and"),
        (nurse.post("/patient/assign", code="PD-007", device="a/b", first="2026-01-01"), "not a device"),
        (nurse.post("/patient/assign", code="PD-007", device="a", first="1/2/26"), "year first"),
        (nurse.get("/patient?code=PD-007&from=0001-01-01"), "1970"),
        (nurse.get("/download?file=days.csv&to=9999-12-31"), "1970"),
        (nurse.get("/patients?q=%00"), "NUL"),
    ):
        assert (answer.status_code, cause in answer.text) == (400, True)
