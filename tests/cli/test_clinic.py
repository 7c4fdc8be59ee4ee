"""The register's commands, and what leaves a clinic."""

import csv
import io
import json
import socket
import time

import pytest
from aiosmtpd.controller import Controller
from click.testing import CliRunner
from fhirclient.models.bundle import Bundle
from msgspec.structs import replace

from laughline.cli.main import laughline
from laughline.data.errors import InputError
from laughline.data.period import DAY_S
from laughline.data.records import EventCount
from laughline_clinic.db.connection import open_clinic
from tests.support.clinics import send
from tests.support.homes import REAL, check, day, days_ago, live_home


@pytest.fixture
def run(tmp_path):
    """P-1 had home-1 for 20 days, and then home-2."""
    database = str(tmp_path / "clinic.db")

    def run(*arguments, **options):
        arguments = [*map(str, arguments), "--database", database]
        result = CliRunner().invoke(laughline, arguments, catch_exceptions=False, **options)
        assert result.exit_code == 0, result.output
        return result.stdout

    with open_clinic(database) as clinic:
        for i, story in enumerate([{"days": 60, "silent_days": 40}, {"days": 39}], 1):
            home = live_home(**story, name=f"home-{i}", seed=i, check_every=0, time_zone="UTC")
            at, setup = home.heartbeat.at - 2 * DAY_S, (home.hours[0].microphone, home.hours[0].detector)
            checks = [check(f"c{i}", at, pseudonym=f"p{i}", model=REAL.id, score=0.9, score_n=3)]
            events = [
                EventCount(int(at) // 3600 * 3600, "speech", f"p{i}", setup[0], f"{setup[1]}+voice", 6, 120)
            ]
            own = replace(
                day(
                    days_ago(story.get("silent_days", 0) + 2),
                    "pitch_hz",
                    [200] * 5,
                    subject=f"p{i}",
                    microphone=setup[0],
                ),
                detector=f"{setup[1]}+voice",
            )
            send(
                clinic,
                replace(home, checks=checks, models=[REAL], events=events, days=[*home.days, own]),
                now=time.time(),
            )
    run("clinic", "enrol", "P-1", "--birth-year", days_ago(2).year - 70, "--diagnosis", "PD")
    run("clinic", "updrs", "p-1", 31, "--on", days_ago(10))
    run("clinic", "assign", "home-1", "P-1", "--from", days_ago(61))
    run("clinic", "unassign", "home-1", "--from", days_ago(39))
    run("clinic", "assign", "home-2", "P-1", "--from", days_ago(39))
    for i in (1, 2):
        run("clinic", "link", f"home-{i}", f"p{i}", "P-1")
    return run


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_flags_are_listed_as_json_and_reviewed(run):
    run("clinic", "enrol", "P-1", "--diagnosis", "control")  # a diagnosed patient is not screened
    listed = [json.loads(line) for line in run("clinic", "flags", "--json").splitlines()]
    positive = [flag for flag in listed if flag["kind"] == "positive_score"]
    assert [(flag["patient"], flag["device"]) for flag in positive] == [("P-1", "home-2")] * 2
    assert positive[1]["onset"] == str(days_ago(2))
    run("clinic", "review", positive[0]["id"], "close", "--note", "Seen")
    assert positive[0]["id"] not in run("clinic", "flags")
    assert "closed, P-1, home-2, Seen" in run("clinic", "log", "--patient", "P-1")


def test_a_patients_report_and_tables_span_their_devices(run):
    assert "Patient P-1 did 2 guided checks" in run("report", "--patient", "p-1")
    assert {(row["patient"], row["device"]) for row in rows(run("export", "--patient", "P-1"))} == {
        ("P-1", "home-1"),
        ("P-1", "home-2"),
    }
    visits = rows(run("export", "--table", "visits"))
    assert [(row["patient"], row["vowel_f0_hz"], row["vowel_score"], row["updrs"]) for row in visits] == [
        ("P-1", "150", "0.9", "31")
    ] * 2
    days = {row["day"]: row for row in rows(run("export", "--table", "days"))}
    assert len(days) == 61
    row = days[str(days_ago(2))]
    assert [row[name] for name in ("age", "visits", "own_speech_minutes", "own_laugh_pitch_hz")] == [
        "70",
        "1",
        "2",
        "200",
    ]
    laughs = [
        int(row["value"])
        for row in rows(run("export"))
        if (row["record"], row["measure"]) == ("hour", "laughs")
    ]
    assert sum(int(row["room_laughs"] or 0) for row in days.values()) == sum(laughs) > 500


def test_fhir_names_the_patient_in_whole_bundles_and_carries_a_withdrawal(run, tmp_path):
    run("export", "--out", tmp_path / "fhir.json")
    bundles = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("fhir*.json"))]
    assert bundles == [json.loads(line) for line in run("export", "--format", "fhir").splitlines()]
    assert [len(bundle["entry"]) <= 500 for bundle in bundles] == [True, True]
    tags = set()
    for bundle in bundles:
        Bundle(bundle)
        resources = {entry["fullUrl"]: entry["resource"] for entry in bundle["entry"]}
        for each in (each for each in resources.values() if each["resourceType"] == "Observation"):
            assert {each["subject"]["reference"], each["device"]["reference"]} <= resources.keys()
            assert (
                resources[each.get("focus", [each["subject"]])[0]["reference"]]["identifier"][0]["value"]
                == "P-1"
            )
            tags.add("Observation?_tag={system}|{code}".format(**each["meta"]["tag"][0]))

    assert "home-1 and home-2 will erase" in run("clinic", "withdraw", "P-1", input="y\n")
    run("export", "--out", tmp_path / "fhir.json")
    (path,) = tmp_path.glob("fhir*.json")
    entries = Bundle(json.loads(path.read_text())).entry
    assert tags < {entry.request.url for entry in entries if entry.request.method == "DELETE"}
    assert not [entry for entry in entries if entry.resource and entry.resource.resource_type != "Device"]
    with pytest.raises(InputError, match="withdrew"):
        run("report", "--patient", "P-1")


def test_a_residents_own_laughs_and_talk_stand_apart_from_the_rooms(run, tmp_path):
    with open_clinic(str(tmp_path / "clinic.db")) as clinic:
        story = {"has_print": True, "check_every": 0, "shifts": {"f0_sd_semitones": (21, 0.7)}}
        send(clinic, home := live_home(70, name="home-3", **story), now=time.time())
    run("clinic", "enrol", "P-2")
    run("clinic", "assign", "home-3", "P-2", "--from", days_ago(80))
    run("clinic", "link", "home-3", home.events[0].subject, "P-2")
    (flag,) = [
        flag
        for flag in map(json.loads, run("clinic", "flags", "--json").splitlines())
        if flag["patient"] == "P-2"
    ]
    assert "pitch spread (SD) fell" in flag["reason"]
    line = next(row for row in json.loads(run("report", "--json")) if row["name"] == "home-3")
    ((_, rate, minutes),) = [each.values() for each in line["residents"]]
    assert (line["rate"], rate, minutes) == pytest.approx((1.2, 0.6, 24.5), rel=0.2)


def test_the_daily_mail_gives_counts_and_a_link_alone(run, tmp_path):
    run("clinic", "enrol", "P-1", "--diagnosis", "control")
    assert "no [mail] section" in run("clinic", "mail")
    received = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            received.append(envelope)
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (server := Controller(Inbox(), "127.0.0.1", port, ready_timeout=60)).start()
    (tmp_path / "s.toml").write_text(
        '[clinic]\nurl = "https://clinic.example/"\n'
        f'[mail]\nto = ["nurse@clinic.example"]\nsender = "laughline@clinic.example"\n'
        f'host = "127.0.0.1"\nport = {port}\n'
    )
    run("clinic", "mail", "--settings", tmp_path / "s.toml")
    server.stop()
    (mail,) = received
    assert mail.rcpt_tos == ["nurse@clinic.example"]
    assert mail.content.decode().split("\r\n\r\n")[1:] == [
        "Today's queue holds 2 clinical flags and 1 technical flag.",
        "https://clinic.example/\r\n",
    ]


def test_a_login_has_no_default_password(run):
    with pytest.raises(InputError, match="10 characters"):
        run("clinic", "add-user", "ann", input="\n")
    run("clinic", "add-user", "Ann", "--role", "technician", input="three plain words\n")
    assert run("clinic", "users") == "ann: technician\n"


def test_a_new_password_leaves_the_role_as_it_was(run):
    run("clinic", "add-user", "jon", "--role", "technician", input="three plain words\n")
    said = [run("clinic", "add-user", name, input="four other plain words\n") for name in ("Jon", "ann")]
    assert [each.split()[0] for each in said] == ["Changed", "Made"]
    assert run("clinic", "users") == "ann: clinician\njon: technician\n"
