import time
from importlib.metadata import version

import pytest

from laughline_clinic.fleet import versions
from tests.support.clinics import send
from tests.support.homes import live_home
from tests.support.in_process import run


@pytest.mark.parametrize(
    ("reported", "is_behind"),
    [
        ("", True),
        ("0.1.0", True),
        ("0.9.0", True),
        ("0.10.0", False),
        ("0.11.0", False),
        ("simulated", False),
    ],
)
def test_versions_are_compared_as_numbers(monkeypatch, reported, is_behind):
    monkeypatch.setattr(versions, "own_version", lambda: "0.10.0")
    assert versions.is_behind(reported) == is_behind


def test_the_page_and_the_command_show_a_device_of_the_last_release_as_behind(clinic, database, visit):
    client, home = visit("technician"), live_home(1, name="home-2", seed=2)
    for reported, is_behind in ("0.1.0", True), (version("laughline"), False):
        send(clinic, home, now=time.time(), at=time.time(), version=reported)
        assert (">behind<" in client.get("/devices").text) == is_behind
        listed = run("clinic", "devices", "--database", database)
        assert f"version {reported}{', behind the clinic' if is_behind else ''}\n" in listed


def test_a_retired_device_is_not_behind(clinic, database, visit):
    send(clinic, live_home(1, name="home-2", seed=2), now=time.time(), at=time.time(), version="0.1.0")
    run("clinic", "retire", "home-2", "--database", database)
    assert ">behind<" not in visit("technician").get("/devices").text
    assert "behind" not in run("clinic", "devices", "--database", database)
