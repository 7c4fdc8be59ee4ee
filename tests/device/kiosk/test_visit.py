import re
import socket
from contextlib import chdir

import pytest

from laughline.data.codes import new_code
from laughline.data.visits import Visit
from laughline.device.listener.mute import Mute, write_mute
from laughline.device.store.database import open_store
from laughline.device.store.people import consents_of, people
from laughline.device.store.visits import save_visit
from tests.support.checks import consent


def screen(response):
    return re.search(r'data-screen="(\w+)"', response.text)[1]


def names(response):
    return re.findall(r'name="name" value="(.*)"', response.text)


def stored_people(state_dir):
    with open_store(state_dir) as connection:
        return people(connection)


def test_consent_is_asked_once_and_study_consent_apart(app, state_dir):
    client, ana = app(study=True).test_client(), {"name": "Ana"}
    assert (screen(client.post("/greet", data=ana)), stored_people(state_dir)) == ("consent", [])
    assert screen(client.post("/consent", data=ana)) == "study"
    assert "study" not in consents_of(state_dir, stored_people(state_dir)[0].pseudonym)
    assert screen(client.post("/study", data=ana)) == "medication"
    assert "study" in consents_of(state_dir, stored_people(state_dir)[0].pseudonym)
    assert screen(client.post("/greet", data={"name": " ANA "})) == "medication"


def test_a_site_with_no_study_neither_asks_nor_enrols(app, state_dir):
    client = app().test_client()
    assert screen(client.post("/consent", data={"name": "Ana"})) == "medication"
    client.post("/study", data={"name": "Ana"})
    assert "study" not in consents_of(state_dir, stored_people(state_dir)[0].pseudonym)


def test_the_listener_is_told_a_pseudonym_and_never_a_name(app, state_dir, listener):
    client, answers = app().test_client(), {"name": "Ana", "medication": "takes_none"}
    client.post("/check", data=answers)
    assert listener.asked("check_start") == []
    person = consent(state_dir)
    client.post("/check", data=answers)
    [request] = listener.asked("check_start")
    assert (request["pseudonym"], request["medication"]) == (person.pseudonym, "takes_none")
    assert "Ana" not in str(request)


def test_profiles_come_from_the_settings_and_the_store(app, state_dir, listener):
    assert names(app().test_client().get("/who")) == ["Resident"]
    for name in ("ana", "Bo", "Cy", "Di", "Ed", "Flo"):
        consent(state_dir, name)
    client = app(profiles=["Luis", "Ana"]).test_client()
    assert names(client.get("/who")) == ["Luis", "ana", "Bo", "Cy"]
    assert names(client.get("/who?first=4")) == ["Di", "Ed", "Flo"]


def test_a_walk_up_kiosk_lists_nobody(app, state_dir, listener):
    consent(state_dir, "90210")
    response = app(walk_up=True).test_client().get("/who")
    assert screen(response) == "code"
    assert "90210" not in response.text


@pytest.mark.parametrize("code", ["", "  ", "1" * 61, "a\0b"])
def test_an_unusable_code_is_asked_for_again(app, code):
    assert screen(app(walk_up=True).test_client().post("/code", data={"name": code})) == "code"


def test_where_codes_are_issued_a_wrong_digit_is_caught_and_an_old_code_still_works(app, state_dir):
    client, code = app(walk_up=True, issued_codes=True).test_client(), new_code()
    consent(state_dir, "1002")
    for good in (code, "1002"):
        assert screen(client.post("/code", data={"name": good})) == "code_confirm"
    for bad in (code[:-1], f"{code[:2]}{9 - int(code[2])}{code[3:]}", "102"):
        assert "isn’t right" in client.post("/code", data={"name": bad}).text
        client.post("/consent", data={"name": bad})
    assert len(stored_people(state_dir)) == 1


def test_a_new_resident_cannot_take_anothers_name(app, state_dir):
    client = app(profiles=["Luis"]).test_client()
    consent(state_dir)
    answers = [screen(client.post("/add", data={"name": name})) for name in ("ana", "LUIS", " ", "Ana M")]
    assert answers == ["name", "name", "name", "consent"]
    assert app(walk_up=True).test_client().post("/add", data={"name": "Ana"}).status_code == 404


def test_a_check_that_cannot_run_is_refused_before_any_question(app, state_dir):
    client = app().test_client()
    assert "not listening" in client.get("/who").text
    write_mute(state_dir, Mute())
    assert "is muted" in client.get("/who").text


def test_a_frozen_listener_is_named_as_the_cause_and_a_saved_check_is_not_said_to_be_lost(
    app, state_dir, monkeypatch
):
    monkeypatch.setattr("laughline.device.kiosk.check.ANSWER_S", 0.01)
    visit = Visit(pseudonym=consent(state_dir).pseudonym, at=0, clock_trusted=True, microphone="")
    client = app().test_client()
    with socket.socket(socket.AF_UNIX) as frozen, chdir(state_dir):
        frozen.bind("control.sock")
        frozen.listen()
        assert "not responding" in client.post("/check", data={"name": "Ana", "medication": "not_sure"}).text
        assert "has not been kept" in client.get(f"/check/{visit.id}").text
        visit.add("vowel", [])
        save_visit(state_dir, visit)
        assert "was saved" in client.get(f"/check/{visit.id}").text
    assert "finished parts were kept" in client.get(f"/check/{visit.id}").text


def test_only_the_folders_videos_and_their_subtitles_are_served(app, tmp_path):
    for name in ("A.MP4", "A.vtt", "._A.MP4", "b.webm", "notes.txt"):
        (tmp_path / name).write_text(name)
    client = app(videos=str(tmp_path)).test_client()
    answers = [client.get(f"/videos/{path}") for path in ("0", "0/subtitles", "1", "1/subtitles", "2")]
    assert [answer.text if answer.status_code == 200 else None for answer in answers] == [
        *("A.MP4", "A.vtt", "b.webm"),
        *(None, None),
    ]
