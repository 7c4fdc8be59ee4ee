import shutil
from functools import partial

import pytest

from laughline.audio.files import read_file
from laughline.data.errors import InputError
from laughline_export.data.extraction import cache_folder, extract, read_cohort, read_examples
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import read_manifest
from tests.support.cohorts import synthetic_laugh
from tests.support.sounds import noise, write_audio


@pytest.fixture
def manifest_of(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "in").mkdir()
    for seed, name in enumerate(["a.wav", "b.wav", "in/c.wav"]):
        write_audio(tmp_path / name, noise(0.2, -20, seed))

    def read(rows, header="path,subject,label"):
        (path := tmp_path / "m.csv").write_text("\n".join([header, *rows]))
        return read_manifest(path)

    return read


def logged_length(path, log):
    with log.open("a") as file:
        file.write(".")
    return len(read_file(path))


def test_spellings_and_order_do_not_matter(manifest_of, tmp_path):
    rows = ["in\\c.wav;p2;HC;;;;Vowel", "b.wav;p1;Pd;f;71,5;Lyon;laugh", "a.wav;P1;1;Female;70;LYON;"]
    manifest = manifest_of(rows, "File;Participant ID;Diagnosis;Gender;Age (years);Site;Task")
    assert [(r.row, r.path, r.subject, r.label, r.sex, r.age, r.site) for r in manifest.recordings] == [
        (4, tmp_path / "a.wav", "P1", 1, "female", 70, "LYON"),
        (3, tmp_path / "b.wav", "P1", 1, "female", 71.5, "LYON"),
        (2, tmp_path / "in/c.wav", "p2", 0, None, None, None),
    ]
    assert [recording.row for recording in manifest.of_sound("laugh").recordings] == [4, 3]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["x.wav,1,pd", "a.wav,2,pd", "in,3,pd"], r"rows 2 and 4: `path` names a missing file.*x\.wav"),
        (["a.wav,p1,pd", "b.wav,P1,control"], "subject P1 is pd in row 2 and control in row 3"),
        (["a.wav,1,pd", "b.wav,2,pd", "./a.wav,3,pd"], "rows 2 and 4: the same audio .* both 1 and 3"),
        (["a.wav,1,maybe"], r"row 2: `label` must be control or pd \(found 'maybe'\)"),
        (["a.wav,1,-1"], "must be control or pd"),
        (["a.wav,,pd"], "row 2: `subject` is empty"),
        (["a.wav,1,pd", "b.wav,2,pd"], r"too few people: 2 labelled pd \(rows 2 and 3\)"),
    ],
)
def test_a_fault_names_its_rows(manifest_of, rows, message):
    with pytest.raises(InputError, match=message):
        read_cohort(manifest_of(rows), None)


def test_the_same_audio_in_another_format_is_noticed(manifest_of, tmp_path):
    write_audio(tmp_path / "a.wav", synthetic_laugh())
    write_audio(tmp_path / "a.flac", read_file(tmp_path / "a.wav"), codec="flac")
    with pytest.raises(InputError, match="rows 2 and 3: the same audio"):
        read_examples(manifest_of(["a.wav,1,pd", "a.flac,2,control"]), LaughReader())


def test_every_unreadable_recording_is_named(manifest_of, tmp_path):
    (tmp_path / "a.wav").write_text("not audio")
    (tmp_path / "b.wav").write_text("")
    manifest = manifest_of(["a.wav,1,pd", "in/c.wav,2,pd", "b.wav,3,pd"])
    with pytest.raises(InputError, match=r"rows 2 and 4: .*a\.wav: not audio"):
        extract(manifest, read_file)


def test_the_cache_follows_a_files_content_and_is_private(manifest_of, tmp_path):
    log = tmp_path / "log"
    cache_folder().mkdir(parents=True)
    cache_folder().chmod(0o755)
    assert extract(manifest_of(["a.wav,1,pd", "b.wav,2,pd"]), partial(logged_length, log=log)) == [3200, 3200]
    shutil.move(tmp_path / "a.wav", tmp_path / "moved.wav")
    write_audio(tmp_path / "b.wav", noise(0.1, -20))
    assert extract(manifest_of(["moved.wav,1,pd", "b.wav,2,pd"]), partial(logged_length, log=log)) == [
        3200,
        1600,
    ]
    assert log.read_text() == "..."
    assert cache_folder().stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("title", ["UPDRS-III", "MDS-UPDRS Part III", "updrs3", "Motor UPDRS", "UPDRS total"])
def test_the_usual_spellings_of_updrs_are_read_and_other_columns_are_named(manifest_of, title):
    manifest = manifest_of(["a.wav,1,pd,31,2,"], f"path,subject,label,{title},H&Y stage,")
    assert manifest.recordings[0].updrs == 31
    assert manifest.notes == ["These columns of m.csv are not used: `H&Y stage`."]


def test_speech_of_two_tasks_or_languages_is_never_pooled(manifest_of):
    header, rows = "path,subject,label,task,language", ["a.wav,1,pd,Reading,IT-ch", "b.wav,2,pd,talk,en"]
    speech = manifest_of([*rows, "in/c.wav,3,pd,vowel_a,"], header).of_sound("speech")
    with pytest.raises(InputError, match="holds reading and talk; choose one kind with --task"):
        speech.of_one("task", None)
    assert [each.row for each in speech.of_one("language", "it").recordings] == [2]
    with pytest.raises(InputError, match="row 2: `language` must be a two-letter code"):
        manifest_of(["a.wav,1,pd,reading,ita"], header)
    with pytest.raises(InputError, match="row 2: `language` must be a two-letter code"):
        manifest_of(["a.wav,1,pd,talk,Italian"], header)


def test_phrases_stand_in_for_a_reading_only_where_nobody_read_and_the_absent_are_counted(manifest_of):
    header, rows = "path,subject,label,task", ["a.wav,1,pd,phrases", "b.wav,2,pd,phrases"]
    assert len(manifest_of(rows, header).of_sound("speech").recordings) == 2
    speech = manifest_of([*rows, "in/c.wav,2,pd,reading"], header).of_sound("speech")
    assert [each.row for each in speech.recordings] == [4]
    assert speech.notes == ["1 of the people in m.csv have no recording marked `speech`."]
