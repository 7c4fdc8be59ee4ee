import json
import shutil

import numpy as np
import pytest

from laughline.audio.files import read_file
from laughline.data.errors import InputError
from laughline.detect.detector import LaughDetector
from laughline.features.settings import CepstralSettings
from laughline.models.registry import SHIPPED
from laughline.sample import SAMPLE_FILE
from laughline_export.data.clips import clips_of
from laughline_export.data.extraction import cache_folder
from laughline_export.data.laughs import LaughReader, pitch_statistics
from laughline_export.data.tracks import read_track
from tests.support.cohorts import read_laughs, synthetic_cohort, synthetic_laugh, write_table
from tests.support.in_process import run
from tests.support.sounds import noise, write_audio

SETTINGS = CepstralSettings()
laughs_in = LaughReader()


def in_a_room(seconds, *starts):
    samples = noise(seconds, -66)
    for seed, start in enumerate(starts):
        laugh = synthetic_laugh(seed)
        samples[start * 16_000 :][: len(laugh)] += laugh
    return samples


def test_the_quiet_around_a_cut_laugh_changes_nothing(tmp_path):
    samples = in_a_room(8, 3)
    (loose,) = laughs_in(write_audio(tmp_path / "loose.wav", samples))
    (tight,) = laughs_in(write_audio(tmp_path / "tight.wav", samples[41_600:76_800]))
    np.testing.assert_allclose(loose.inputs, tight.inputs, atol=1e-6)


def test_a_long_recording_gives_the_features_that_a_device_computes():
    detector = LaughDetector(cepstral=[SETTINGS])
    live = detector.push(read_file(SAMPLE_FILE)) + detector.flush()
    laughs = laughs_in(SAMPLE_FILE)
    assert len(laughs) == len(live) > 0
    for laugh, episode in zip(laughs, live, strict=True):
        np.testing.assert_allclose(laugh.inputs, episode.features[SETTINGS], atol=0.05, rtol=0.02)


def test_a_label_track_marks_the_laughs_in_any_length_of_recording(tmp_path):
    path = write_audio(tmp_path / "visit.wav", in_a_room(40, 2, 20, 38))
    (tmp_path / "visit.txt").write_text("37.5\t40.0\tLaugh 2\n19\t22\tspeech\n1,5\t4,0\t\n\\\t100\t900\n")
    whole = read_file(path)
    found = [clip.laugh for clip in clips_of(path)]
    assert len(found) == 2
    for laugh, (start, stop) in zip(found, [(24_000, 64_000), (600_000, 640_000)], strict=True):
        (alone,) = clips_of(write_audio(tmp_path / "alone.wav", whole[start:stop]))
        np.testing.assert_array_equal(laugh, alone.laugh)


@pytest.mark.parametrize(
    ("track", "message"),
    [
        ("1\t2\tlaugh\nhello\n", "line 2: not an Audacity label"),
        ("1\t1\tlaugh\n", "line 1: a laugh's label must be a region"),
        ("1\t2\tnot a laugh\n", "no region is named `laugh`"),
        ("1\t9\tlaugh\n", r"runs to 9 s, but a\.wav ends at 3\.0 s"),
    ],
)
def test_a_faulty_track_is_refused(tmp_path, track, message):
    (tmp_path / "a.txt").write_text(track)
    with pytest.raises(InputError, match=message):
        list(clips_of(write_audio(tmp_path / "a.wav", in_a_room(3, 1))))


def test_a_labels_name_says_whether_it_is_the_persons_laugh(tmp_path):
    (path := tmp_path / "a.txt").write_text(
        "\ufeff3\t4\t2\r\n1\t2\tL1\r\n5\t6\tcough\r\n7\t8\tbig ｌａｕｇｈ\r\n9\t10\tvideo laugh"
    )
    assert read_track(path) == [(1, 2), (3, 4), (7, 8)]


@pytest.mark.parametrize(
    ("samples", "problem"),
    [
        (in_a_room(3, 1), None),
        (0.3 * np.sin(np.arange(16_000) * 0.1), None),  # cut too tight to show a floor
        (np.zeros(8000), "noisy"),
        (in_a_room(3, 1) + noise(3, -36), "noisy"),
        (noise(0.05, -20), "short"),
        (np.pad(synthetic_laugh(notes=1), 8000), "short"),
        ((20 * in_a_room(3, 1)).clip(-1, 1), "clipped"),
    ],
)
def test_a_cut_laugh_meets_the_devices_quality_gate(tmp_path, samples, problem):
    assert [laugh.problem for laugh in laughs_in(write_audio(tmp_path / "a.wav", samples))] == [problem]


def test_laughs_that_a_device_would_refuse_are_left_out_and_counted(tmp_path):
    manifest = synthetic_cohort(tmp_path, people=10)
    for name in ("001-1", "002-2"):
        path = tmp_path / f"simulated-{name}.wav"
        write_audio(path, (20 * read_file(path)).clip(-1, 1))
    cohort = read_laughs(manifest)
    assert len(cohort.rows) == 18
    assert cohort.notes == ["Left out 2 laughs that a device would refuse (clipped): rows 2 and 5."]


def test_long_recordings_are_searched_by_the_sites_own_detector(tmp_path):
    shutil.copytree(SHIPPED / "detector", tmp_path / "deaf")
    card = tmp_path / "deaf/card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"threshold": 1.0}))
    run("models", "install", card.parent, "--state-dir", tmp_path / "state")
    rows = [
        [write_audio(tmp_path / f"{n}.wav", read_file(SAMPLE_FILE)[n:96_000]), n, n % 2] for n in range(10)
    ]
    manifest = write_table(tmp_path / "m.csv", [["path", "subject", "label"], *rows])
    assert len(read_laughs(manifest, recordings="long").rows) == 10
    options = ["--recordings", "long", "--jobs", 1, "--state-dir", tmp_path / "state"]
    with pytest.raises(InputError, match="No laugh was found in the long recordings of rows 2, 3"):
        run("train", "laugh", manifest, "--out", tmp_path / "model", *options)


def test_pitch_statistics_are_in_hertz():
    tone = np.sin(2 * np.pi * 220 * np.arange(8000) / 16_000).astype(np.float32)
    assert pitch_statistics(tone)[[0, 5]] == pytest.approx(220, rel=0.01)
    assert not pitch_statistics(noise(0.5, -20)).any()


def test_an_edited_track_is_read_again_and_an_empty_one_is_noted(tmp_path):
    manifest = synthetic_cohort(tmp_path, people=12, laughs=1)
    (track := tmp_path / "simulated-001-1.txt").write_text("0\t0.8\n0.8\t1.5\n")
    assert len(read_laughs(manifest).labels) == 13
    track.write_text("")
    cohort = read_laughs(manifest)
    assert (len(cohort.labels), cohort.origin) == (11, "simulated")
    assert "row 2" in cohort.notes[0]


def test_posed_and_spontaneous_recordings_are_never_pooled(tmp_path):
    manifest = synthetic_cohort(tmp_path, people=10, laughs=2)
    header, *rows = manifest.read_text().splitlines()
    kinds = ["posed", "Spontaneous"] * 10
    manifest.write_text("\n".join([f"{header},elicitation", *map(",".join, zip(rows, kinds, strict=True))]))
    with pytest.raises(InputError, match="choose one kind with --elicitation"):
        read_laughs(manifest)
    assert len(read_laughs(manifest, elicitation="posed").labels) == 10


def test_a_labels_words_are_read_however_they_are_joined(tmp_path):
    theirs = ["Laugh no. 2", "laugh_01", "#3", "L 4", "bigLaugh", "risa2", "nose laugh"]
    others = [
        "laugh_crowd",
        "laughOther",
        "others laughing",
        "nonlaugh",
        "no laugh",
        "sonrisa",
        "laugh-track",
    ]
    (path := tmp_path / "a.txt").write_text(
        "".join(f"{start}\t{start + 1}\t{name}\n" for start, name in enumerate(theirs + others))
    )
    assert [start for start, _ in read_track(path)] == list(range(len(theirs)))


def test_a_recording_listed_twice_counts_once(tmp_path):
    manifest = synthetic_cohort(tmp_path, people=10, laughs=1)
    manifest.write_text(manifest.read_text() + manifest.read_text().splitlines()[1])
    cohort = read_laughs(manifest)
    assert len(cohort.labels) == 10
    assert "row 12" in cohort.notes[0]


def test_the_cache_keeps_no_text_of_a_label_track(tmp_path):
    manifest = synthetic_cohort(tmp_path, people=10, laughs=1)
    (tmp_path / "simulated-001-1.txt").write_text("0\t0.8\tRosalind laughs\n")
    read_laughs(manifest)
    keys = [path.read_text() for path in cache_folder().rglob("metadata.json")]
    assert keys
    assert not any("Rosalind" in key for key in keys)
