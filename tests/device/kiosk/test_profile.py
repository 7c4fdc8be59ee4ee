import csv
import time
from datetime import date
from io import StringIO

import pytest
from msgspec.structs import replace

from laughline.data.records import DailyStats, EventCount, SeriesKey
from laughline.data.study import StudyEvent
from laughline.data.visits import Discard, TaskResult, Visit
from laughline.device.checks.view import View
from laughline.device.store import consent_file, receipts, voices
from laughline.device.store.database import open_store, set_aside
from laughline.device.store.erasure import erase
from laughline.device.store.people import consents_of, people
from laughline.device.store.tables import put, select
from laughline.device.store.visits import save_visit
from laughline.features.settings import BANKS
from laughline.host.settings import FleetSettings
from laughline.link.study_file import read_study_file
from tests.support.checks import consent
from tests.support.commands import laughline, wait_for
from tests.support.homes import events_of

CLINIC = FleetSettings(broker="clinic.invalid")


def add_person(state_dir, name, pitch_hz=120.0, at=1_773_144_000):
    person = consent(state_dir, name, study=True)
    common = {"pseudonym": person.pseudonym, "clock_trusted": True, "microphone": "USB"}
    common |= {"medication": "takes_none", "n": 3, "model": "a-model", "score": 0.8765, "score_sd": 0.0432}
    common |= {"visit": f"{name}-{at}", "at": at}
    checks = [
        TaskResult(id=f"{name} {at} 1", kind="vowel", measures={"f0_hz": pitch_hz}, **common),
        TaskResult(
            id=f"{name} {at} 2",
            kind="posed_laugh",
            measures={"bursts": 6, "screening_score": 0.8765},
            **common,
        ),
    ]
    visit = Visit(pseudonym=person.pseudonym, at=0, clock_trusted=True, microphone="USB", results=checks)
    save_visit(state_dir, visit, events_of(visit.results[-1], ({}, dict.fromkeys(BANKS, [0.5] * 156))))
    return person


def test_the_export_holds_one_profiles_measures_and_no_score(app, state_dir, plug_stick):
    add_person(state_dir, "=Íñigo()")
    add_person(state_dir, "Luis", pitch_hz=99)
    stick = plug_stick()
    app().test_client().post("/profile/export", data={"name": "=Íñigo()"})
    [text] = [path.read_text("utf-8-sig") for path in stick.glob("laughline-Íñigo-*.csv")]
    rows = list(csv.DictReader(StringIO(text)))
    assert [(row["part"], row["measure"], row["value"]) for row in rows] == [
        ("posed_laugh", "bursts", "6"),
        ("vowel", "f0_hz", "120"),
    ]
    assert {(row["name"], row["time"]) for row in rows} == {("'=Íñigo()", "2026-03-10T13:00:00+01:00")}
    assert not any(leak in text for leak in ("score", "8765", "0432", "a-model"))


def test_the_copy_holds_a_readings_language_and_the_persons_own_everyday_speech(app, state_dir, plug_stick):
    ana, luis = consent(state_dir).pseudonym, consent(state_dir, "Luis").pseudonym
    visit = Visit(pseudonym=ana, at=1000, clock_trusted=True, microphone="USB")
    visit.results.append(replace(visit.add("reading", [], language="it"), measures={"f0_hz": 180}, n=1))
    save_visit(state_dir, visit)
    with open_store(state_dir) as connection:
        for who, day, n, measure, model in [
            (ana, 10, 5, "f0_hz", ""),
            (ana, 10, 5, "screening_score", "a-model"),
            (ana, 11, 4, "f0_hz", ""),  # too few stretches to leave the device
            (luis, 10, 5, "f0_hz", ""),
        ]:
            key = SeriesKey(kind="speech", subject=who, source="microphone", microphone="USB", detector="d")
            stats = DailyStats.of(replace(key, model=model), date(2026, 3, day), measure, 190, ())
            put(connection, replace(stats, n=n))
            put(connection, EventCount(1_773_144_000 + (day - 10) * 86_400, "speech", who, "USB", "d", n, 90))
    stick = plug_stick()
    app().test_client().post("/profile/export", data={"name": "Ana"})
    rows = csv.DictReader(StringIO(next(stick.iterdir()).read_text("utf-8-sig")))
    assert [
        (row["part"], row["time"][:10], row["measure"], row["value"], row["language"]) for row in rows
    ] == [
        ("reading", "1970-01-01", "f0_hz", "180", "it"),
        ("everyday_speech", "2026-03-10", "f0_hz", "190", ""),
        ("everyday_speech", "2026-03-10", "spoken_min", "1.5", ""),
    ]


def test_erasing_a_profile_leaves_no_trace_of_it_and_all_of_the_others(app, state_dir):
    add_person(state_dir, "Anastasia")
    luis = add_person(state_dir, "Luis")
    app().test_client().post("/profile/erase", data={"name": "Anastasia"})
    assert not any(b"Anastasia" in path.read_bytes() for path in state_dir.iterdir())
    with open_store(state_dir) as connection:
        assert (people(connection), len(select(connection, TaskResult))) == ([luis], 2)


def test_leaving_the_study_erases_the_features_and_keeps_the_checks(app, state_dir):
    add_person(state_dir, "Ana")
    app().test_client().post("/profile/leave-study", data={"name": "Ana"})
    with open_store(state_dir) as connection:
        assert (select(connection, StudyEvent), len(select(connection, TaskResult))) == ([], 2)


def test_erasure_reaches_a_study_export_or_says_that_it_could_not(app, state_dir):
    path, client = state_dir / "study.json", app().test_client()
    ana, luis = add_person(state_dir, "Ana"), add_person(state_dir, "Luis")
    laughline("consent", "export", "--out", path, "--state-dir", state_dir)
    assert {laugh.pseudonym for laugh in read_study_file(path)[0].study_events} == {
        ana.pseudonym,
        luis.pseudonym,
    }
    assert (
        "researchers" not in client.post("/profile/erase", data={"name": "Ana"}, follow_redirects=True).text
    )
    assert [laugh.pseudonym for laugh in read_study_file(path)[0].study_events] == [luis.pseudonym]
    path.unlink()
    assert "researchers" in client.post("/profile/erase", data={"name": "Luis"}, follow_redirects=True).text


@pytest.mark.parametrize("deed", ["erase", "leave-study"])
def test_nothing_is_said_to_be_gone_while_a_damaged_copy_may_hold_it(app, state_dir, deed):
    client = app().test_client()
    add_person(state_dir, "Ana")
    assert "gone" in client.post(f"/profile/{deed}", data={"name": "Ana"}, follow_redirects=True).text
    add_person(state_dir, "Luis")
    set_aside(state_dir)
    assert "damaged file" in client.get("/profile/").text
    add_person(state_dir, "Luis")
    assert "gone" in client.post(f"/profile/{deed}", data={"name": "Luis"}, follow_redirects=True).text
    (state_dir / "damaged-2").symlink_to("a disk that has gone")
    add_person(state_dir, "Luis", at=1)
    text = client.post(f"/profile/{deed}", data={"name": "Luis"}, follow_redirects=True).text
    assert "damaged file" in text
    assert "gone" not in text


@pytest.mark.parametrize("path", ["/profile/", "/profile/export", "/profile/erase", "/profile/leave-study"])
def test_a_walk_up_kiosk_gives_nobody_anothers_data(app, state_dir, path):
    add_person(state_dir, "1234")
    assert app(walk_up=True).test_client().post(path, data={"name": "1234"}).status_code == 404


def test_each_resident_gets_a_file_of_their_own_and_none_is_overwritten(app, state_dir, plug_stick):
    client, stick = app().test_client(), plug_stick()
    for name in ("Ana", "Ana?", "../Luis"):
        add_person(state_dir, name)
        told = client.post("/profile/export", data={"name": name}).text
        [file] = [path for path in stick.iterdir() if path.name in told]
        assert {row["name"] for row in csv.DictReader(StringIO(file.read_text("utf-8-sig")))} == {name}


def test_a_copy_goes_only_to_the_one_stick_that_is_the_persons(app, state_dir, plug_stick, tmp_path):
    add_person(state_dir, "Ana")
    client = app(videos=str(plug_stick("sda1") / "videos")).test_client()
    assert "No USB stick" in client.post("/profile/export", data={"name": "Ana"}).text
    plug_stick("sdb1"), plug_stick("sdc1")
    assert "Several" in client.post("/profile/export", data={"name": "Ana"}).text
    assert not list(tmp_path.rglob("*.csv"))


def test_the_study_can_be_joined_later_but_only_where_there_is_one(app, state_dir):
    consent(state_dir)
    for has_study in (False, True):
        client = app(study=has_study).test_client()
        assert ("Join the study" in client.post("/profile/", data={"name": "Ana"}).text) == has_study
        client.post("/profile/join-study", data={"name": "Ana"})
        with open_store(state_dir) as connection:
            assert ("study" in consents_of(state_dir, people(connection)[0].pseudonym)) == has_study


def test_one_check_is_discarded_and_kept_as_a_discard_for_the_clinic(app, state_dir):
    client = app().test_client()
    for at in (1000, 2000):
        add_person(state_dir, "Ana", at=at)
    assert "/discard/Ana-2000" in client.post("/profile/", data={"name": "Ana"}).text
    assert "A clinic that has it will be told" in client.post("/discard/Ana-2000").text
    with open_store(state_dir) as connection:
        assert {result.visit for result in select(connection, TaskResult)} == {"Ana-1000"}
        assert (len(select(connection, StudyEvent)), select(connection, Discard)[0].visit) == (1, "Ana-2000")


@pytest.mark.parametrize("walk_up", [False, True])
def test_the_next_visitor_in_a_waiting_room_cannot_discard_a_check(app, state_dir, listener, walk_up):
    add_person(state_dir, "7", at=1000)
    client, listener.view = (
        app(walk_up=walk_up).test_client(),
        View(id="7-1000", stage="done", saved=["vowel"]),
    )
    assert ("Discard this check" in client.get("/check/7-1000").text) != walk_up
    client.post("/discard/7-1000")
    with open_store(state_dir) as connection:
        assert len(select(connection, TaskResult)) == (2 if walk_up else 0)


@pytest.mark.parametrize(("deed", "left"), [("leave_study", {"checks"}), ("erase", set())])
def test_someone_can_stop_and_keep_their_data_and_have_it_erased_later(app, state_dir, deed, left):
    ana, client = add_person(state_dir, "Ana"), app().test_client()
    assert f"/profile/stop/{deed}" in client.post(f"/profile/confirm/{deed}", data={"name": "Ana"}).text
    client.post(f"/profile/stop/{deed}", data={"name": "Ana"})
    with open_store(state_dir) as connection:
        assert (consents_of(state_dir, ana.pseudonym).keys(), len(select(connection, StudyEvent))) == (
            left,
            1,
        )
    assert "Leave the study" in client.post("/profile/", data={"name": "Ana"}).text
    assert ("May we measure" in client.post("/greet", data={"name": "Ana"}).text) == (not left)


def test_stopping_is_offered_beside_erasing_and_asks_first(app, state_dir):
    ana, client = add_person(state_dir, "Ana"), app().test_client()
    assert "/profile/confirm/keep" in client.post("/profile/", data={"name": "Ana"}).text
    question = client.post("/profile/confirm/keep", data={"name": "Ana"}).text
    assert ("/profile/stop/erase" in question, "/profile/erase" in question) == (True, False)
    assert "checks" in consents_of(state_dir, ana.pseudonym)
    client.post("/profile/stop/erase", data={"name": "Ana"})
    assert "Stop, but keep" not in client.post("/profile/", data={"name": "Ana"}).text


@pytest.mark.parametrize(("walk_up", "why"), [(False, "discarded"), (True, "cancelled")])
def test_the_next_visitor_cannot_discard_a_check_that_was_left_unsaved(app, listener, walk_up, why):
    listener.view, client = View(id="1", stage="stopping", can_keep=True), app(walk_up=walk_up).test_client()
    assert ("Stop, and discard them" in client.get("/check/1").text) != walk_up
    for path in ("cancel/discarded", "give-up"):
        client.post(f"/check/1/{path}")
    wait_for(lambda: len(listener.asked("check_cancel")) == 2)
    assert {request["why"] for request in listener.asked("check_cancel")} == {why}


def test_forgetting_a_voice_print_does_not_skip_the_question_about_checks(app, state_dir):
    voices.agree(state_dir, "Ana", everyday_speech=True, now=0)
    voices.forget(state_dir, "Ana", now=1)
    assert "May we measure" in app().test_client().post("/greet", data={"name": "Ana"}).text


def test_the_next_household_is_not_offered_the_last_ones_default_profile(app, state_dir):
    add_person(state_dir, "Resident")
    erase(state_dir)
    assert "Resident" not in app().test_client().get("/profile/").text


def test_the_home_screen_says_that_its_card_was_moved(app, state_dir, listener):
    with open_store(state_dir) as connection:
        connection.execute("UPDATE device SET machine = 'another'")
    assert "memory card was moved" in app(fleet=CLINIC).test_client().get("/").text


def test_the_screen_says_truly_whether_a_withdrawal_has_reached_the_clinic(app, state_dir, listener):
    add_person(state_dir, "Ana")
    client = app(fleet=CLINIC).test_client()
    assert (
        "not been told yet" in client.post("/profile/erase", data={"name": "Ana"}, follow_redirects=True).text
    )
    assert "has not reached the clinic" in client.get("/").text
    receipts.note_withdrawals(state_dir, consent_file.read(state_dir).withdrawals)
    assert "has confirmed" in client.get("/profile/withdrawn/all?key=waiting").text
    assert "has not reached the clinic" not in client.get("/").text
    assert "No clinic has been told" in app().test_client().get("/profile/withdrawn/all").text


@pytest.mark.parametrize("profiles", [["Ana"], ["Luis"]])
def test_a_person_whose_data_was_erased_can_still_withdraw(app, state_dir, profiles):
    ana, client = add_person(state_dir, "Ana"), app(profiles=profiles).test_client()
    erase(state_dir)
    assert ("Ana" in client.get("/profile/").text) == ("Ana" in profiles)
    assert "Nobody of that name" in client.post("/profile/", data={"name": "Eva"}).text
    assert "Withdraw your consent?" in client.post("/profile/", data={"name": "ana"}).text
    client.post("/profile/erase", data={"name": "ana"})
    assert [(each.pseudonym, each.scope) for each in consent_file.read(state_dir).withdrawals] == [
        (ana.pseudonym, "all")
    ]


def test_the_home_screen_says_whose_check_is_due(app, state_dir, listener):
    for name, days in (("Ana", 8), ("Luis", 5)):
        add_person(state_dir, name, at=int(time.time()) - days * 86_400)
    assert "A check is due for Ana." in app().test_client().get("/").text
    for kiosk in ({"walk_up": True}, {"check_every_days": 0}, {"check_every_days": 14}):
        assert "Ana" not in app(**kiosk).test_client().get("/").text
