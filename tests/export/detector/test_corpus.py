import pytest

from laughline.data.errors import InputError
from laughline_export.detector.corpus import find_sources


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def found(folder):
    return [(source.path.name, source.role, source.group) for source in find_sources(folder)]


def test_vocalsound_is_grouped_by_person_and_read_at_one_rate(tmp_path):
    names = ["f0004_0_laughter.wav", "f0004_1_throatclearing.wav", "m0100_0_sigh.wav"]
    touch(tmp_path, *(f"{rate}/{name}" for rate in ("audio_16k", "audio_44k") for name in names))
    assert [row[1:] for row in found(tmp_path)] == [
        ("laugh", "vocalsound-f0004"),
        ("cough", "vocalsound-f0004"),
        ("exclamation", "vocalsound-m0100"),
    ]


def test_esc50_is_grouped_by_source_recording(tmp_path):
    touch(tmp_path, "meta/esc50.csv")
    (tmp_path / "meta/esc50.csv").write_text(
        "filename,fold,target,category,esc10,src_file,take\n"
        "1-7-A-26.wav,1,26,laughing,False,7,A\n1-9-A-20.wav,1,20,crying_baby,True,9,A\n"
    )
    assert found(tmp_path) == [
        ("1-7-A-26.wav", "laugh", "freesound-7"),
        ("1-9-A-20.wav", "cry", "freesound-9"),
    ]


def test_a_plain_folder_is_labelled_by_its_subfolders(tmp_path):
    touch(
        tmp_path,
        "Laughs/P1/a.WAV",
        "Laughs/P1/b.m4a",
        "Laughs/._a.wav",
        "Laugh track/c.mp3",
        "kettle.flac",
        "x.txt",
    )
    assert found(tmp_path) == [
        ("c.mp3", "crowd", "Laugh track/c.mp3"),
        ("a.WAV", "laugh", "Laughs/P1"),
        ("b.m4a", "laugh", "Laughs/P1"),
        ("kettle.flac", "other", "kettle.flac"),
    ]


def test_the_test_split_of_a_manifest_is_never_trained_on(tmp_path):
    (tmp_path / "manifest.csv").write_text(
        "My sounds\n\nPath;Split;Label;Group\na.wav;Train;Laugh;a\nb.wav;TEST;laugh;b\n"
    )
    assert found(tmp_path) == [("a.wav", "laugh", "a")]


def test_bursts_are_labelled_by_their_emotion(tmp_path):
    (tmp_path / "manifest.csv").write_text(
        "path,emotion,group\na.wav,Amusement,emogator-1\nb.wav,sadness,emogator-1\nc.wav,elation,emogator-2\n"
    )
    assert [role for _, role, _ in found(tmp_path)] == ["laugh", "distress", "ambiguous"]
    assert find_sources(tmp_path)[0].credit.startswith("EmoGator")


def test_a_folder_without_audio_is_named(tmp_path):
    with pytest.raises(InputError, match="no train audio"):
        find_sources(tmp_path)
