import pytest

from laughline.data.errors import InputError
from tests.export.cohorts import person_vowel, read_rows, run
from tests.support import in_process
from tests.support.cohorts import write_table
from tests.support.rig import SAMPLE
from tests.support.sounds import write_audio
from tests.support.speech import speech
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
    vowel, reading = measure(folder, rows)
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
