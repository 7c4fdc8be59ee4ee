import time

import pytest
from msgspec.structs import replace

from laughline.data.visits import Visit
from laughline.data.voices import Voice
from laughline.device.checks.view import View
from laughline.device.listener.ambient import write_ambient
from laughline.device.store import voices
from laughline.device.store.visits import save_visit
from tests.support.checks import consent

ANA = {"name": "Ana"}
HEARD = Voice(model="m", speech=(1, 0), laugh=(), speech_threshold=0.5)


def prints(state_dir):
    """Return whether each print is made, and whether everyday speech is on."""
    return {
        person.name: (bool(each.speech), each.everyday_speech) for person, each in voices.enrolled(state_dir)
    }


def test_a_print_and_everyday_speech_are_each_off_until_their_own_yes(app, state_dir):
    consent(state_dir)
    client = app().test_client()
    assert ("learn your voice?" in client.post("/voice/", data=ANA).text, prints(state_dir)) == (True, {})
    client.post("/voice/everyday/yes", data=ANA)
    assert prints(state_dir) == {}
    assert "everyday speech?" in client.post("/voice/agree", data=ANA).text
    assert prints(state_dir) == {"Ana": (False, False)}
    for answer in ("yes", "no"):
        client.post(f"/voice/everyday/{answer}", data=ANA)
        assert prints(state_dir) == {"Ana": (False, answer == "yes")}


def test_a_print_is_listed_learnt_again_and_forgotten(app, state_dir):
    client = app().test_client()
    voices.enrol(state_dir, "Ana", HEARD, everyday_speech=True, now=1_773_144_000)
    client.post("/voice/agree", data=ANA)
    assert "Learnt 10 March 2026" in client.get("/voice/").text
    client.post("/voice/relearn", data=ANA)
    assert prints(state_dir) == {"Ana": (False, True)}
    client.post("/voice/forget", data=ANA)
    assert (prints(state_dir), "knows nobody" in client.get("/voice/").text) == ({}, True)


@pytest.mark.parametrize("kiosk", [{"walk_up": True}, {"tasks": ("vowel",)}])
def test_no_print_is_offered_where_none_could_be_made(app, state_dir, kiosk):
    consent(state_dir)
    app(**kiosk).test_client().post("/voice/agree", data=ANA)
    assert prints(state_dir) == {}


@pytest.mark.parametrize("news", ["learnt", "mismatched", None])
def test_discarding_a_check_empties_only_a_print_that_it_made(app, state_dir, listener, news):
    at, client = int(time.time()), app().test_client()
    stored = voices.enrol(state_dir, consent(state_dir).name, HEARD, everyday_speech=True, now=at)
    if news == "learnt":
        voices.agree(state_dir, "Ana", everyday_speech=True, now=at)
    visit = Visit(pseudonym=stored.pseudonym, at=at, clock_trusted=True, microphone="")
    visit.add("reading", [])
    save_visit(state_dir, visit)
    heard = replace(HEARD, speech=(0, 1)) if news == "mismatched" else HEARD
    voices.refresh(state_dir, stored.pseudonym, heard, now=at, visit=visit.id)
    listener.view = View(id=visit.id, stage="stopped", stop="cancelled", saved=["reading"], voice_print=news)
    assert ("didn’t sound like" in client.get(f"/check/{visit.id}").text) == (news == "mismatched")
    restarted = app().test_client()
    assert ("learnt again" in restarted.post(f"/discard/{visit.id}").text) == (news == "learnt")
    assert prints(state_dir) == {"Ana": (news != "learnt", True)}
    assert not voices.enrolled(state_dir)[0][1].mismatched


def test_agreeing_to_a_print_is_not_agreeing_to_checks(app, state_dir):
    voices.enrol(state_dir, "Ana", HEARD, everyday_speech=False, now=time.time())
    assert "May we measure your voice?" in app().test_client().post("/greet", data=ANA).text


def test_a_print_is_said_to_be_unused_where_nothing_is_heard_between_checks(app, state_dir):
    voices.enrol(state_dir, "Ana", HEARD, everyday_speech=True, now=0)
    write_ambient(state_dir, is_allowed=False)
    assert "It is unused" in app().test_client().post("/voice/", data=ANA).text
