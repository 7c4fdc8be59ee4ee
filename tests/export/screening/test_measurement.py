import time
from itertools import product

import numpy as np
import pytest
from scipy.stats import mannwhitneyu, ttest_ind
from sklearn.metrics import roc_auc_score

from laughline.data.errors import InputError
from laughline.data.period import local_day
from laughline_clinic.db.connection import open_clinic
from tests.export.cohorts import person_vowel, read_rows, run
from tests.support import in_process
from tests.support.clinics import flags, record_of
from tests.support.cohorts import write_table
from tests.support.rig import SAMPLE
from tests.support.sounds import write_audio
from tests.support.speech import pa_ta_ka, speech
from tests.support.vowel_models import UNVALIDATED_MODEL


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    for name, samples in {
        "speech": speech(13),
        "vowel": person_vowel(0),
        "laugh": SAMPLE[56_000:100_000],
    }.items():
        write_audio(folder / f"{name}.wav", samples)
    return folder


def measure(folder, rows, *options):
    in_process.run(
        "measure", write_table(folder / "m.csv", rows), "--out", folder / "out.csv", "--jobs", 1, *options
    )
    return read_rows(folder / "out.csv")


def test_each_recording_gets_what_its_own_command_gives(folder):
    rows = [["path", "task", "language"], ["vowel.wav", "vowel", ""], ["speech.wav", "reading", "it"]]
    vowel, reading = measure(folder, rows, "--text", "ramarro")
    for row, command in [(vowel, "vowel"), (reading, "speech")]:
        (take,) = run(command, folder / row["path"])["takes"]
        written = {name: float(row[name]) for name in take["measures"] if row[name]}
        given = {name: value for name, value in take["measures"].items() if value is not None}
        assert written == pytest.approx(given, rel=1e-3, abs=1e-3)
    assert (vowel["screening_score"], vowel["abstained"]) == ("", "unvalidated")
    assert (reading["threshold"], reading["standing"]) == ("0.5", "external")
    assert float(reading["screening_score"]) == pytest.approx(
        run("speech", folder / "speech.wav")["screening_score"], abs=1e-4
    )
    assert measure(folder, rows, "--model", UNVALIDATED_MODEL)[0]["standing"] == "unvalidated"


def test_a_recording_with_no_task_is_measured_as_what_it_sounds_like(folder):
    rows = measure(folder, [["path"], ["laugh.wav"], ["speech.wav"], ["vowel.wav"]])
    assert [(row["task"], row["problem"]) for row in rows] == [("laugh", ""), ("speech", ""), ("vowel", "")]
    assert 1 < float(rows[0]["duration_s"]) < 2
    assert measure(folder, [["path"], ["vowel.wav"]], "--task", "talk")[0]["problem"] == "vowel"


def test_an_unreadable_file_is_reported_and_costs_no_other_row(folder):
    (folder / "notes.wav").write_text("not audio")
    with pytest.raises(InputError, match=r"1 could not be read.*notes\.wav"):
        measure(folder, [["path"], ["notes.wav"], ["speech.wav"]])
    assert [row["problem"] for row in read_rows(folder / "out.csv")] == ["unreadable", ""]


def test_a_missing_file_gets_a_row_with_its_error(folder):
    with pytest.raises(InputError, match=r"1 could not be read.*gone\.wav"):
        measure(folder, [["path"], ["gone.wav"], ["speech.wav"]])
    gone, there = read_rows(folder / "out.csv")
    assert "missing file" in gone["error"]
    assert (gone["screening_score"], there["error"], bool(there["screening_score"])) == ("", "", True)
    with pytest.raises(InputError, match="1 could not be read"):
        measure(folder, [["path"], ["gone.wav"]])


def test_the_manifest_is_never_overwritten(folder):
    manifest = write_table(folder / "m.csv", [["path"], ["speech.wav"]])
    with pytest.raises(InputError, match="one of the inputs"):
        in_process.run("measure", manifest, "--out", manifest, "--jobs", 1)


def test_every_column_of_the_manifest_is_kept_as_text(folder):
    titles = ["File", "Visit no.", "model", "change", "note"]
    (row,) = measure(folder, [titles, ["vowel.wav", "007", "H4n", "-3", "=1+1"]])
    assert list(row.items())[:5] == [
        ("path", "vowel.wav"),
        ("Visit no.", "007"),
        ("manifest_model", "H4n"),
        ("change", "-3"),
        ("note", "'=1+1"),
    ]


def test_the_summary_counts_each_person_once(tmp_path):
    rows = [["path", "subject", "label", "task"]]
    for n, person in enumerate("aaabcdef"):
        write_audio(tmp_path / f"{n}.wav", person_vowel(n))
        rows.append([f"{n}.wav", person, "pd" if person in "abc" else "control", "vowel"])
    pitches = [float(row["f0_hz"]) for row in measure(tmp_path, rows, "--summary", tmp_path / "groups.csv")]
    patients, controls = [np.mean(pitches[:3]), *pitches[3:5]], pitches[5:]
    (row,) = [row for row in read_rows(tmp_path / "groups.csv") if row["measure"] == "f0_hz"]
    cohens_d = ttest_ind(patients, controls).statistic * np.sqrt(2 / 3)
    right = {
        "pd_n": 3,
        "pd_mean": np.mean(patients),
        "control_sd": np.std(controls, ddof=1),
        "hedges_g": 0.8 * cohens_d,
        "auc": roc_auc_score([1, 1, 1, 0, 0, 0], [*patients, *controls]),
        "p": mannwhitneyu(patients, controls).pvalue,
    }
    assert {name: float(row[name]) for name in right} == pytest.approx(right, rel=1e-3)


def test_dated_recordings_become_past_checks_once_and_a_date_can_be_corrected(tmp_path):
    def stored(*rows, options=()):
        manifest = write_table(tmp_path / "m.csv", [["path", "subject", "label", "date", "state"], *rows])
        usual = "--store-as", "pilot", "--database", tmp_path / "clinic.db", "--task", "vowel", "--jobs", 1
        in_process.run("measure", manifest, *usual, *options)
        with open_clinic(str(tmp_path / "clinic.db")) as clinic:
            assert flags(clinic, time.time()) == []
            record = record_of(clinic, "P-1")
        return sorted(
            (str(local_day(each.at, record.zone)), each.medication, each.n) for each in record.checks
        )

    for n in range(4):
        write_audio(tmp_path / f"{n}.wav", person_vowel(n))
    first = [["0.wav", "P-1", "pd", "2021-03-02", "OFF"], ["1.wav", "p-1", "pd", "2 March 2021", "off"]]
    right = [("2021-03-02", "off", 2), ("2021-03-02", "on", 1)]
    assert stored(*first, ["2.wav", "P-1", "pd", "2021-03-02", "ON"]) == right
    assert stored(*first, first[0], ["2.wav", "P-1", "pd", "2021-03-02", "ON"]) == right
    corrected = *first, ["2.wav", "P-1", "pd", "2021-04-02", "ON"]
    with pytest.raises(InputError, match="deletes 1 stored task"):
        stored(*corrected)
    assert stored(*corrected, options=["--yes"]) == [right[0], ("2021-04-02", "on", 1)]
    with pytest.raises(InputError, match="stored already, as the study pilot"):
        stored(*corrected, options=["--store-as", "again"])
    with pytest.raises(InputError, match="control in the manifest, and pd in the register"):
        stored(["3.wav", "P-1", "control", "2021-05-02", ""])
    with pytest.raises(InputError, match="1 could not be read"):
        stored(*corrected, ["gone.wav", "P-2", "pd", "2021-05-02", ""])
    with pytest.raises(InputError, match="row 2: `date` must be the day"):
        stored(["3.wav", "P-1", "pd", "", ""])


def test_a_row_has_a_threshold_only_for_the_cut_offs_own_text(folder):
    write_audio(folder / "syllables.wav", pa_ta_ka(5))
    tasks = [
        ("reading", "Ramarro"),
        ("reading", "North Wind"),
        ("reading", ""),
        ("phrases", ""),
        ("talk", ""),
    ]
    rows = [
        ["path", "task", "text"],
        *(["speech.wav", *each] for each in tasks),
        ["syllables.wav", "ddk", ""],
    ]
    *spoken, syllables = measure(folder, rows, "--language", "it")
    assert [row["text"] for row in spoken] == ["ramarro", "north-wind", "", "phrases", ""]
    assert [row["threshold"] for row in spoken] == ["0.5", "", "", "", ""]
    assert (syllables["task"], syllables["screening_score"]) == ("syllables", "")
    assert float(syllables["syllable_rate_hz"]) == pytest.approx(5, rel=0.03)


def test_two_texts_are_compared_and_stored_apart(tmp_path):
    rows = [["path", "subject", "label", "task", "text", "date"]]
    for seed, (text, number) in enumerate(product(["one", "two"], range(4))):
        write_audio(tmp_path / f"{seed}.wav", speech(12, seed=seed))
        rows.append(
            [f"{seed}.wav", f"p{number}", ["pd", "control"][number % 2], "reading", text, "2024-03-01"]
        )
    clinic = "--database", tmp_path / "clinic.db"
    with open_clinic(str(clinic[1])) as engine:
        measure(tmp_path, rows, "--summary", tmp_path / "groups.csv", "--store-as", "old", *clinic)
        assert sorted(check.text for check in record_of(engine, "p0").checks) == ["one", "two"]
    pitch = [row for row in read_rows(tmp_path / "groups.csv") if row["measure"] == "f0_hz"]
    assert [(row["text"], row["pd_n"]) for row in pitch] == [("one", "2"), ("two", "2")]
