"""Mistakes and hard times get a cause, and never a traceback or an empty result."""

import json
import subprocess
import time

import pytest
from click.testing import CliRunner

from laughline.cli.main import laughline
from laughline.data.errors import InputError
from tests.support.commands import LAUGHLINE
from tests.support.environment import missing
from tests.support.homes import REAL, day, days_ago, hour, save
from tests.support.in_process import run


@pytest.mark.parametrize("command", ["report", "export"])
def test_a_mistyped_state_folder_is_refused(tmp_path, command):
    state = save(tmp_path / "state", hour(time.time()))
    with pytest.raises(InputError, match="no such state folder"):
        run(command, "--state-dir", tmp_path / "stat")
    with pytest.raises(InputError, match="not a state folder"):
        run(command, "--state-dir", state.parent)


def warnings_of(command, *options):
    result = CliRunner().invoke(laughline, [*command.split(), *map(str, options)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stderr


@pytest.mark.parametrize("command", ["status", "consent list", "voice list", "models list", "mute", "unmute"])
def test_a_mistyped_state_folder_does_not_pass_for_an_empty_device(tmp_path, monkeypatch, command):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "default"))
    assert warnings_of(command) == warnings_of(command, "--state-dir", save(tmp_path / "state")) == ""
    assert "no such state folder" in warnings_of(command, "--state-dir", tmp_path / "stat")
    assert "not a state folder" in warnings_of(command, "--state-dir", tmp_path)


def test_nothing_is_said_to_be_withdrawn_or_erased_in_a_mistyped_state_folder(tmp_path):
    with pytest.raises(InputError, match="nothing was withdrawn"):
        run("consent", "withdraw", "Ana", "--yes", "--state-dir", tmp_path / "stat")
    assert "nothing was erased" in run("erase", "--yes", "--state-dir", tmp_path / "stat")


@pytest.mark.parametrize(
    ("command", "name"), [("report", "r.pdf"), ("report", "r.CSV"), ("export", "r.xlsx")]
)
def test_a_file_is_never_written_under_another_formats_name(tmp_path, command, name):
    with pytest.raises(InputError, match=r"HTML page|CSV, JSON Lines or FHIR"):
        run(command, "--state-dir", save(tmp_path / "state"), "--out", tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_output_that_cannot_be_written_is_one_line(tmp_path, redirection):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *LAUGHLINE, "export", "--state-dir", save(tmp_path)]
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("laughline: the output cannot be written")
    assert result.stderr.count("\n") == 1


def test_a_full_disk_can_still_be_read(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m,mode=700", "tmpfs", disk]).returncode:
        missing("a small file system cannot be mounted")
    try:
        state = "--state-dir", save(disk, hour(time.time(), laughs=7))
        subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler"], capture_output=True)
        assert json.loads(run("status", "--json", *state))["laughs"] == 7
        assert "heard 7 laughs" in run("report", *state, "--out", tmp_path / "report.html")
        assert ",laughs,7," in run("export", *state)
        run("backup", *state, "--out", tmp_path / "backup.zip")
    finally:
        subprocess.run(["umount", disk], check=True)


def test_a_postgresql_database_in_sql_ascii_works(new_postgresql_database, tmp_path):
    database = new_postgresql_database("ENCODING 'SQL_ASCII' TEMPLATE template0")
    state = save(tmp_path / "state", hour(time.time(), laughs=7), day(days_ago(1), "größe", [1] * 5))
    run("export", "--state-dir", state, "--out", tmp_path / "a.jsonl")
    run("collect", tmp_path / "a.jsonl", "--database", database)
    assert "größe" in run("export", "--database", database)


def test_status_shows_a_score_only_when_asked_and_gives_the_reports_interval(tmp_path):
    days = [
        day(days_ago(n), "screening_score", [mean, mean + 0.01] * 20, model=REAL.id)
        for n, mean in enumerate([0.4, 0.6, 0.7], 1)
    ]
    state = "--state-dir", save(tmp_path, REAL, hour(time.time() - 4 * 86_400), *days)
    assert "0." not in run("status", *state).replace("0.00 an hour", "")
    (scores,) = json.loads(run("status", "--json", *state))["scores"]
    assert scores["interval"] == pytest.approx([0.192, 0.951], abs=0.001)
    for output in run("status", "--scores", *state), run("report", *state):
        assert "95% interval 0.19 to 0.95" in output
