import csv
import json
import subprocess
import sys

import click
import pytest

from laughline.cli.household import parse_duration
from laughline.cli.main import laughline as group
from laughline.device.store.study_export import remember_export
from laughline.sample import SAMPLE_FILE
from tests.support.commands import laughline
from tests.support.rig import SAMPLE
from tests.support.sounds import write_audio


def test_every_listed_command_loads():
    context = click.Context(group)
    assert [
        group.get_command(context, name).name for name in group.list_commands(context)
    ] == group.list_commands(context)


def test_demo_counts_the_four_laughs_and_says_why_there_is_no_score():
    shown = laughline("demo").stdout
    assert shown.count("a laugh   counted as a laugh") == shown.count("counted as") == 4
    assert "No laugh screening model" in shown
    assert SAMPLE_FILE.stat().st_size < 500_000
    as_read, flattened = map(float, shown.split("Screening score")[1].split()[:2])
    assert as_read + 0.3 < flattened
    assert "-" not in shown.split()
    assert "laughline speech FILE" in shown.split("Where to go next")[1]


def test_scan_reports_a_bad_file_and_still_does_the_others(tmp_path):
    phone = write_audio(tmp_path / "Risa 笑.M4A", SAMPLE, codec="aac")
    (empty := tmp_path / "empty.wav").touch()
    result = laughline("scan", SAMPLE_FILE, empty, phone, "--json", status=1)
    assert result.stderr == f"laughline: {empty}: the file is empty\n"
    scans = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(scan["path"], len(scan["episodes"])) for scan in scans] == [
        (str(SAMPLE_FILE), 4),
        (str(phone), 4),
    ]
    assert scans[0]["seconds"] == len(SAMPLE) / 16_000
    assert {episode["screening_score"] for episode in scans[0]["episodes"]} == {None}
    assert "No laugh screening model" in scans[0]["notes"][0]


def test_scan_writes_csv_that_is_safe_in_a_spreadsheet_and_a_label_track(tmp_path):
    write_audio(tmp_path / "=1+1.wav", SAMPLE)
    rows = list(
        csv.DictReader(laughline("scan", "=1+1.wav", "--format", "csv", cwd=tmp_path).stdout.splitlines())
    )
    assert [row["path"] for row in rows] == ["'=1+1.wav"] * 4
    labels = [
        line.split("\t")
        for line in laughline("scan", SAMPLE_FILE, "--format", "audacity").stdout.splitlines()
    ]
    assert [(float(start), float(end)) for start, end, _ in labels] == [
        (float(r["start"]), float(r["end"])) for r in rows
    ]


def test_features_gives_156_named_values_for_the_bank():
    mel, bark = (
        json.loads(laughline("features", SAMPLE_FILE, "--bank", b, "--json").stdout) for b in ("mfcc", "BFCC")
    )
    assert len(mel["features"]) == 156
    assert mel["features"]["c1_mean"] != bark["features"]["c1_mean"]


def test_a_replayed_file_is_not_listening_time_and_a_truncated_one_stores_nothing(tmp_path):
    (cut := tmp_path / "cut.flac").write_bytes(SAMPLE_FILE.read_bytes()[:300_000])
    state = ("--state-dir", tmp_path / "state")
    assert (
        "truncated" in laughline("listen", "--input", cut, SAMPLE_FILE, SAMPLE_FILE, *state, status=1).stderr
    )
    assert "counts once" in laughline("listen", "--input", SAMPLE_FILE, *state).stderr
    status = json.loads(laughline("status", "--json", *state).stdout)
    assert (status["laughs"], status["heard_laughs"], status["listening_seconds"]) == (4, 0, 0)
    assert status["replayed"] == {"files": 1, "laughs": 4, "seconds": len(SAMPLE) / 16_000}


def test_erase_asks_first(tmp_path):
    state = ("--state-dir", tmp_path)
    laughline("listen", "--input", SAMPLE_FILE, *state)
    laughline("erase", *state, input="n\n", status=130)
    assert json.loads(laughline("status", "--json", *state).stdout)["laughs"] == 4
    laughline("erase", *state, input="y\n")
    assert json.loads(laughline("status", "--json", *state).stdout)["laughs"] == 0


def test_mute_holds_while_the_listener_is_down(tmp_path):
    laughline("mute", "--state-dir", tmp_path)
    assert "not running, and muted" in laughline("status", "--state-dir", tmp_path).stdout


@pytest.mark.parametrize(
    ("text", "seconds"), [("30m", 1800), ("1H 30min", 5400), ("1,5 hours", 5400), ("2 days", 172_800)]
)
def test_durations_are_read_as_people_type_them(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["30", "", "0s", "-1h", "2 months", "1,000s", "999d"])
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(click.BadParameter):
        parse_duration(text)


def test_a_command_whose_extra_is_missing_says_how_to_install_it():
    without = "import sys; sys.modules['joblib'] = None; from laughline.cli.main import main; main()"
    result = subprocess.run([sys.executable, "-c", without, "train", "laugh"], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "pip install '.[train]'" in result.stderr


def test_the_listener_loads_no_heavy_library():
    code = "import sys, laughline.cli.listen, laughline.device.listener.loop; print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "laughline.models.runtime" in loaded
    assert not loaded & {"scipy", "sklearn", "pandas", "av", "jinja2"}


def test_mute_finds_the_state_folder_from_anywhere_despite_a_typo_in_the_settings(tmp_path):
    (settings := tmp_path / "settings.toml").write_text('state_dir = "state"\nmicrofone = "USB"')
    (tmp_path / "elsewhere").mkdir()
    laughline("mute", "--settings", settings, cwd=tmp_path / "elsewhere")
    assert (tmp_path / "state/mute.json").exists()


def test_erase_names_the_study_exports_that_it_leaves(tmp_path):
    laughline("listen", "--input", SAMPLE_FILE, "--state-dir", state := tmp_path / "state")
    (export := tmp_path / "cohort.json").touch()
    remember_export(state, export)
    assert str(export) in laughline("erase", "--yes", "--state-dir", state).stdout
    assert [path.name for path in state.iterdir()] == ["laughline.db"]
