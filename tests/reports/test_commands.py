import csv
import io
import json
import subprocess
import sys
import time
from datetime import date

import click
import pytest
from click.testing import CliRunner
from fhirclient.models.bundle import Bundle
from msgspec.structs import replace

from laughline.cli.report import export, parse_day, parse_prevalence, report
from laughline.data.errors import InputError
from laughline.data.period import ALL_TIME
from laughline.data.records import Replay
from laughline.data.scores import NO_LAUGH_MODEL
from laughline.device.store.erasure import erase
from laughline.link.lines import read_lines
from laughline.reports.fhir import write_fhir
from tests.support.commands import laughline
from tests.support.homes import NAME, REAL, STAND_IN, abstention, check, day, days_ago, hour, live_home, save

SCORE = "screening_score"
FORMATS = ("csv", "jsonl", "fhir")


def run(command, state, *arguments):
    result = CliRunner().invoke(command, ["--state-dir", state, *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def page(state, *arguments):
    run(report, state, "--out", state / "page.html", *arguments)
    return (state / "page.html").read_text()


def rows(state, *arguments):
    return list(csv.DictReader(io.StringIO(run(export, state, *arguments))))


def bundle(state):
    return json.loads(run(export, state, "--format", "fhir"))


def observations(state, code):
    resources = [entry["resource"] for entry in bundle(state)["entry"]]
    return [each for each in resources if "code" in each and each["code"]["coding"][0]["code"] == code]


@pytest.fixture
def state(tmp_path):
    now = time.time()
    return save(
        tmp_path / "state",
        REAL,
        STAND_IN,
        day(days_ago(2), SCORE, [0.25] * 6, model=REAL.id),
        day(days_ago(3), SCORE, [0.8125] * 6, model=STAND_IN.id),
        day(days_ago(4), "duration_s", [1.0] * 6),
        abstention(days_ago(4), "noisy", 6),
        Replay(days_ago(0), "det", 1, 30.0, 4),
        check("scored", now - 50, model=REAL.id, score=0.4, score_n=3, score_sd=0.1, medication="1_to_3h"),
        check("abstained", now - 40, model=REAL.id, abstained="too_short"),
        check("stand-in", now - 30, kind="posed_laugh", model=STAND_IN.id, score=0.6875, score_n=1),
        check("file", now - 20, pseudonym=None, measures={"hnr_db": -3.5}),
        snapshot=live_home(6, check_every=0),
    )


def test_today_and_days_of_few_laughs_leave_by_no_route(tmp_path):
    state = save(
        tmp_path,
        REAL,
        hour(time.time() - 3 * 86_400, laughs=4),
        day(days_ago(0), "pitch_hz", [731.0] * 9),
        day(days_ago(2), "pitch_hz", [731.0] * 4),
        day(days_ago(2), "pitch_hz", [731.0] * 4, source="replay"),
        abstention(days_ago(2), "unfamiliar", 4),
        day(days_ago(3), "duration_s", [1.25] * 5),
    )
    for output in [page(state), *(run(export, state, "--format", form) for form in FORMATS)]:
        assert "1.25" in output
        assert not any(secret in output for secret in ("pitch_hz", "mean 731", "unfamiliar", "unlike those"))


def test_names_appear_only_in_a_report_that_asks_for_them(state):
    for output in [
        page(state),
        run(report, state),
        *(run(export, state, "--format", form) for form in FORMATS),
    ]:
        assert "Quintanilla" not in output
    assert NAME in page(state, "--names")


def test_a_microphones_name_stays_on_the_device(tmp_path):
    now, named = time.time(), {"microphone": f"{NAME}'s headset"}
    state = save(
        tmp_path,
        hour(now - 7200),
        hour(now - 3600, **named),
        day(days_ago(2), "duration_s", [1.0] * 6, **named),
        abstention(days_ago(2), "noisy", 6, **named),
        check("c", now, pseudonym=None, **named),
    )
    for output in [page(state), *(run(export, state, "--format", form) for form in FORMATS)]:
        assert "headset" not in output
    assert len({row["microphone"] for row in rows(state)} - {""}) == 2
    assert "headset" in page(state, "--names")


def test_a_score_of_few_laughs_is_marked_in_csv_and_absent_in_fhir(tmp_path):
    few = check("c", time.time(), kind="posed_laugh", model=REAL.id, score=0.9, score_n=4, score_sd=0.1)
    (row,) = [row for row in rows(save(tmp_path, REAL, few)) if row["model"]]
    assert (row["n"], row["note"][:15]) == ("4", "Not enough data")
    (score,) = observations(tmp_path, SCORE)
    assert "not enough data" in score["dataAbsentReason"]["text"]


def test_an_empty_device_reports_and_exports_and_says_why_there_is_no_score(tmp_path):
    for output in [run(report, tmp_path), *(run(export, tmp_path, "--format", form) for form in FORMATS)]:
        assert NO_LAUGH_MODEL in output
    assert "No laugh screening model is installed" in page(tmp_path)


def test_the_terminal_and_the_page_share_one_summary(state):
    summary = json.loads(run(report, state, "--json"))
    printed, written = run(report, state), page(state).replace("&#39;", "'")
    for sentence in summary["heard"] + summary["changed"] + summary["attention"]:
        assert sentence in printed
        assert sentence in written


def test_csv_totals_equal_the_status(state):
    status, table = json.loads(laughline("status", "--json", "--state-dir", state).stdout), rows(state)
    assert sum(int(row["value"]) for row in table if row["measure"] == "laughs") == status["laughs"]
    listening = [row for row in table if (row["measure"], row["reason"]) == ("seconds", "listening")]
    assert sum(float(row["value"]) for row in listening) == pytest.approx(
        status["listening_seconds"], abs=0.1
    )


def test_csv_marks_stand_in_scores_and_leaves_a_missing_score_empty(state):
    scores = {row["check"] or row["model"]: row for row in rows(state) if row["measure"] == SCORE}
    assert scores["stand-in"]["model_labels"] == scores[STAND_IN.id]["model_labels"] == "stand_in"
    assert (scores["abstained"]["value"], scores["abstained"]["reason"]) == ("", "too_short")


def test_csv_is_safe_in_a_spreadsheet_and_keeps_negative_numbers(state):
    table = rows(save(state, replace(hour(time.time() - 9e5), detector="=1+1")))
    assert "'=1+1" in {row["detector"] for row in table}
    assert [row["value"] for row in table if row["measure"] == "hnr_db"] == ["-3.5"]


def test_the_dictionary_explains_every_column_and_code(state, tmp_path):
    run(export, state, "--out", tmp_path / "data.csv")
    with (tmp_path / "data.dictionary.csv").open() as file:
        explained = {(row["column"], row["code"]) for row in csv.DictReader(file)}
    table = rows(state)
    assert {(column, "") for column in table[0]} <= explained
    assert {(name, row[name]) for row in table for name in ("record", "source", "measure")} <= explained


def test_a_period_and_a_person_narrow_the_export(state):
    assert {row["day"] for row in rows(state, "--from", days_ago(2), "--to", days_ago(2))} == {
        str(days_ago(2))
    }
    assert {row["person"] for row in rows(state, "--person", NAME.upper()) if row["check"]} == {"p1"}
    with pytest.raises(InputError, match="no person"):
        rows(state, "--person", "nobody")


def test_the_bundle_is_r4_and_each_observation_has_a_value_or_a_reason(state):
    made = bundle(state)
    Bundle(made, strict=True)
    kinds = {entry["fullUrl"]: entry["resource"]["resourceType"] for entry in made["entry"]}
    assert len(kinds) == len(made["entry"]) == len({str(entry["request"]) for entry in made["entry"]})
    for entry in made["entry"]:
        resource, (identifier,) = entry["resource"], entry["resource"]["identifier"]
        kind, query = resource["resourceType"], "identifier={system}|{value}".format(**identifier)
        if kind in ("Patient", "Location"):  # a resend must not wipe what a clinic has added to them
            assert entry["request"] == {"method": "POST", "url": kind, "ifNoneExist": query}
        else:
            assert entry["request"] == {"method": "PUT", "url": f"{kind}?{query}"}
        if kind != "Observation":
            continue
        assert resource["status"] in ("final", "preliminary")
        assert kinds[resource["device"]["reference"]] == "Device"
        if "subject" in resource:
            expected = "Patient" if "effectiveDateTime" in resource else "Location"
            assert kinds[resource["subject"]["reference"]] == expected
        assert ("valueQuantity" in resource) != ("dataAbsentReason" in resource)
        assert resource["code"]["coding"][0]["system"] == "urn:laughline:code"
        if "valueQuantity" in resource:
            assert resource["valueQuantity"]["system"] == "http://unitsofmeasure.org"


def test_fhir_has_real_scores_and_abstentions_but_no_stand_in_score(state):
    scores = observations(state, SCORE)
    assert sorted(each["valueQuantity"]["value"] for each in scores if "valueQuantity" in each) == [0.25, 0.4]
    reasons = " ".join(each["dataAbsentReason"]["text"] for each in scores if "dataAbsentReason" in each)
    assert "too faint" in reasons
    assert "too short" in reasons


def test_copies_of_one_card_under_two_names_share_no_identifier():
    snapshot, file = live_home(3, check_every=0), io.StringIO()
    write_fhir(
        [snapshot, replace(snapshot, heartbeat=replace(snapshot.heartbeat, name="copy"))], ALL_TIME, file
    )
    targets = [str(entry["request"]) for entry in json.loads(file.getvalue())["entry"]]
    assert len(set(targets)) == len(targets) > 20


def test_a_resend_updates_and_an_erasure_overwrites_nothing(state):
    def targets():
        return {str(entry["request"]) for entry in bundle(state)["entry"]}

    before = targets()
    save(state, Replay(days_ago(0), "det", 2, 60.0, 9))
    assert before <= targets()
    assert len([each for each in observations(state, "laughs") if "Replayed" in each["method"]["text"]]) == 1
    erase(state)
    save(state, Replay(days_ago(0), "det", 1, 5.0, 1))
    assert not before & targets()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: text.rindex("{")], "export or copy it again"),
        (lambda text: text[:-20], "cut short"),
        (lambda text: "", "empty"),
        (lambda text: "device,record\n", "--format jsonl"),
        (lambda text: text.replace('"format":3', '"format":4'), "newer Laughline"),
        (lambda text: text.replace('"laughs":4', '"laughs":"four"'), "laughs"),
    ],
)
def test_a_damaged_export_is_refused_with_its_cause(state, tmp_path, damage, cause):
    (path := tmp_path / "stick.jsonl").write_text(damage(run(export, state, "--format", "jsonl")))
    with pytest.raises(InputError, match=cause):
        read_lines(path)


def test_an_export_saved_again_on_windows_reads_the_same(state, tmp_path):
    run(export, state, "--out", path := tmp_path / "stick.jsonl")
    expected = read_lines(path)
    path.write_text("\ufeff" + path.read_text().replace("\n", "\r\n\r\n"))
    assert read_lines(path) == expected


@pytest.mark.parametrize("text", ["2026-03-01", "2026-3-1", "2026/03/01", "1 mar 2026", "March 1, 2026"])
def test_dates_are_read_as_people_type_them(text):
    assert parse_day(text) == date(2026, 3, 1)


def test_ambiguous_dates_and_shares_are_refused():
    assert parse_prevalence("2,5 %") == parse_prevalence("0.025") == 0.025
    with pytest.raises(click.BadParameter, match="year first"):
        parse_day("01/03/2026")
    with pytest.raises(click.BadParameter, match="2%"):
        parse_prevalence("5")


def test_out_never_overwrites_the_database(state):
    with pytest.raises(InputError, match="this is a database"):
        run(export, state, "--out", state / "laughline.db")


def test_the_demonstration_needs_only_the_base_install(tmp_path):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['sqlalchemy', 'paho', 'pandas', 'matplotlib']));"
        "from laughline.cli.main import main; main()"
    )
    subprocess.run([sys.executable, "-c", program, "demo", "--report", "--out", tmp_path], check=True)
    pages = list(tmp_path.rglob("*.html"))
    assert len(pages) == 9
    assert all("Simulated data" in each.read_text() for each in pages)


@pytest.mark.parametrize("option", [("--table", "days"), ("--patient", "P-1"), ("--device", "home-1")])
def test_a_clinics_option_on_a_device_is_refused_as_such(state, option):
    with pytest.raises(InputError, match="holds a device's data, and --table, --patient and --device are"):
        run(export, state, *option)


def test_a_lost_clinic_is_not_taken_for_a_device(tmp_path):
    with pytest.raises(InputError, match="there is no clinic's database here"):
        run(export, tmp_path, "--table", "days")


def test_a_page_with_no_laughs_yet_names_only_the_charts_that_will_come(tmp_path):
    assert "<b>Length, bursts, voicing and pitch</b>" in page(save(tmp_path, check("c", time.time())))
