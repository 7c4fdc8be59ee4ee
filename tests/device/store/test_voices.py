"""A voice print's life in the store, and every way out of it."""

import zipfile

import numpy as np
import pytest
from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.data.voices import MAX_PRINTS, pack, unpack
from laughline.device.checks.voice_print import refresh_print
from laughline.device.store import voices
from laughline.device.store.database import DATABASE_FILE, open_store, set_aside, transaction
from tests.support.homes import days_ago, home, save
from tests.support.in_process import run
from tests.support.voices import enrol, made_up


def stored(state):
    return {person.name: each for person, each in voices.enrolled(state)}


def traces(folder, voice_print):
    """Return the files that hold any piece of a print."""
    texts = voice_print.speech, voice_print.laugh
    pieces = [text[i:][:24].encode() for text in texts for i in (16, 200, -30)]
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if any(piece in path.read_bytes() for piece in pieces)]


def test_a_print_survives_packing_and_a_damaged_one_reads_as_none():
    assert np.allclose(unpack(pack(made_up().speech)), made_up().speech, atol=1e-3)
    assert unpack(pack(made_up().speech)[:-3]) == ()


def test_everyday_speech_is_off_until_agreed_and_can_be_taken_back_alone(tmp_path):
    assert enrol(tmp_path, "Ana", made_up()).everyday_speech is False
    assert enrol(tmp_path, "ana", made_up(), True).everyday_speech
    assert enrol(tmp_path, "ANA", made_up()).everyday_speech
    run("voice", "forget", "Ana", "--everyday-speech-only", "--state-dir", tmp_path)
    assert stored(tmp_path)["Ana"].everyday_speech is False
    assert stored(tmp_path)["Ana"].speech


def test_a_fifth_person_is_refused_and_leaves_no_profile(tmp_path):
    for i in range(MAX_PRINTS):
        enrol(tmp_path, f"Resident {i}", made_up(i))
    with pytest.raises(InputError, match="at most 4"):
        enrol(tmp_path, "Visitor", made_up(9))
    assert b"Visitor" not in b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert enrol(tmp_path, "Resident 0", made_up(9)).speech == pack(made_up(9).speech)


def test_enrolling_laughs_later_keeps_the_speech(tmp_path):
    first = enrol(tmp_path, "Ana", made_up(laugh=False))
    second = enrol(tmp_path, "Ana", replace(made_up(1), speech=()))
    assert (second.speech, second.laugh) == (first.speech, pack(made_up(1).laugh))


def test_a_check_makes_a_print_only_after_consent(tmp_path):
    pseudonym = voices.agree(tmp_path, "Ana", everyday_speech=False, now=1).pseudonym
    assert voices.refresh(tmp_path, pseudonym, made_up(), now=2).laugh == pack(made_up().laugh)
    voices.forget(tmp_path, "Ana", now=0)
    assert voices.refresh(tmp_path, pseudonym, made_up(), now=3) is None
    assert stored(tmp_path) == {}


def test_a_check_takes_neither_another_residents_reading_nor_another_persons_laugh(tmp_path):
    ana = enrol(tmp_path, "Ana", made_up())
    ben = voices.agree(tmp_path, "Ben", everyday_speech=False, now=1)
    assert voices.refresh(tmp_path, ben.pseudonym, made_up(), now=2) == replace(ben, mismatched=True)
    with_company = replace(made_up(), laugh=made_up(1).laugh)
    assert voices.refresh(tmp_path, ana.pseudonym, with_company, now=2).laugh == ana.laugh


def test_a_reader_who_sounds_like_another_resident_is_told_so_and_can_still_be_enrolled(tmp_path):
    enrol(tmp_path, "Ana", made_up())
    ben = voices.agree(tmp_path, "Ben", everyday_speech=False, now=1).pseudonym
    assert [refresh_print(tmp_path, ben, heard, 2) for heard in ([made_up()], [])] == ["alike", "waiting"]
    enrol(tmp_path, "Ben", made_up())
    assert refresh_print(tmp_path, ben, [made_up()], 3) is None


def with_encoder(voice, seed):
    return replace(voice, encoder_speech=made_up(seed).speech, encoder_threshold=0.7)


def test_a_check_gives_an_older_print_the_encoders_part_which_then_tells_readers_apart(tmp_path):
    older = enrol(tmp_path, "Ana", made_up())
    assert voices.refresh(tmp_path, older.pseudonym, with_encoder(made_up(1), 5), now=2).encoder_speech == ()
    renewed = voices.refresh(tmp_path, older.pseudonym, with_encoder(made_up(), 5), now=3)
    assert np.allclose(renewed.encoder_speech, made_up(5).speech, atol=1e-3)
    assert np.allclose(unpack(renewed.speech), made_up().speech, atol=1e-3)
    soundalike = voices.refresh(tmp_path, older.pseudonym, with_encoder(made_up(), 6), now=4)
    assert soundalike == replace(renewed, mismatched=True)


def between(one, other, share):
    """Return a voice whose speech lies `share` of a right angle from one's toward another's."""
    angle = share * np.pi / 2
    return replace(
        one, speech=tuple(np.cos(angle) * np.array(one.speech) + np.sin(angle) * np.array(other.speech))
    )


def test_a_reader_who_only_just_fits_a_print_neither_moves_it_nor_completes_it(tmp_path):
    ana = enrol(tmp_path, "Ana", made_up(laugh=False))
    visitor = with_encoder(between(made_up(), made_up(1), 0.62), 5)
    assert visitor.fits(ana)
    assert voices.refresh(tmp_path, ana.pseudonym, visitor, now=2) == ana


@pytest.mark.parametrize(("share", "is_marked"), [(0.25, False), (0.5, True)])
def test_a_like_resident_who_reads_under_the_wrong_name_moves_no_print(tmp_path, share, is_marked):
    sister = between(made_up(), made_up(1), share)
    ana, bea = enrol(tmp_path, "Ana", made_up()), enrol(tmp_path, "Bea", sister)
    assert voices.refresh(tmp_path, ana.pseudonym, sister, now=2) == replace(ana, mismatched=is_marked)
    assert voices.refresh(tmp_path, bea.pseudonym, sister, now=2).refreshed == 2


@pytest.mark.parametrize("discarded", ["made it", "gave the encoder's part", "gave the laugh", "moved it"])
def test_a_print_goes_with_any_check_that_gave_it_a_whole_part(tmp_path, discarded):
    pseudonym = voices.agree(tmp_path, "Ana", everyday_speech=False, now=1).pseudonym
    checks = {
        "made it": made_up(laugh=False),
        "gave the encoder's part": with_encoder(made_up(laugh=False), 5),
        "gave the laugh": with_encoder(made_up(), 5),
        "moved it": with_encoder(made_up(), 5),
    }
    ids = {what: f"visit-{number}" for number, what in enumerate(checks)}
    for what, voice in checks.items():
        whole = voices.refresh(tmp_path, pseudonym, voice, now=2, visit=ids[what])
    with open_store(tmp_path) as connection, transaction(connection):
        voices.undo_visit(connection, ids[discarded])
    left = stored(tmp_path)["Ana"]
    assert (left.speech, left.laugh) == ((whole.speech, whole.laugh) if discarded == "moved it" else ("", ""))


def test_checks_follow_a_changing_voice_and_another_voice_only_marks_the_print(tmp_path):
    first = enrol(tmp_path, "Ana", made_up())
    marked = voices.refresh(tmp_path, first.pseudonym, made_up(1), now=2)
    assert marked == replace(first, mismatched=True)
    for share in np.linspace(0, 1, 20):
        latest = voices.refresh(tmp_path, first.pseudonym, between(made_up(), made_up(1), share), now=3)
        assert not latest.mismatched
    assert np.dot(unpack(latest.speech), made_up(1).speech) > 0.9


@pytest.mark.parametrize(
    "command", [("voice", "forget", "ana"), ("consent", "withdraw", "ana", "--yes"), ("erase", "--yes")]
)
def test_no_piece_of_any_version_of_a_print_outlasts(tmp_path, command):
    versions = [enrol(tmp_path, "Ana", with_encoder(made_up(seed), seed + 5)) for seed in range(3)]
    assert traces(tmp_path, versions[-1])
    run(*command, "--state-dir", tmp_path)
    assert stored(tmp_path) == {}
    assert [traces(tmp_path, each) for each in versions] == [[], [], []]


def test_a_database_that_is_set_aside_keeps_no_print(tmp_path):
    voice_print = enrol(tmp_path, "Ana", with_encoder(made_up(), 5))
    assert (set_aside(tmp_path) / DATABASE_FILE).exists()
    assert traces(tmp_path, voice_print) == []


def test_a_backup_holds_no_print_and_restoring_neither_loses_one_nor_brings_one_back(tmp_path):
    state, backup = tmp_path / "state", tmp_path / "backup.zip"
    ana, ben = enrol(state, "Ana", made_up()), enrol(state, "Ben", made_up(1))
    run("backup", "--out", backup, "--state-dir", state)
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(tmp_path / "unpacked")
    assert traces(tmp_path / "unpacked", ana) == []
    voices.forget(state, "Ben", now=0)
    run("restore", backup, "--yes", "--state-dir", state)
    assert stored(state) == {"Ana": ana}
    assert traces(state, ben) == []


def test_no_export_report_or_listing_holds_a_print(tmp_path):
    state, out = save(tmp_path / "state", snapshot=home(8)), tmp_path / "out"
    voice_print, common = (
        enrol(state, "Ana", made_up(), True),
        ("--state-dir", state, "--from", days_ago(400)),
    )
    out.mkdir()
    for layout in ("csv", "jsonl", "fhir"):
        run("export", "--format", layout, "--out", out / layout, *common)
    run("report", "--out", out / "report.html", *common)
    listings = [run(*words, "--json", "--state-dir", state) for words in (["voice", "list"], ["status"])]
    (out / "printed").write_text(f"{listings} {voice_print} {made_up()}")
    assert len(list(out.iterdir())) >= 5
    assert traces(out, voice_print) == []
    assert f"{made_up().speech[0]:.4f}" not in (out / "printed").read_text()
