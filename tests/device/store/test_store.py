from datetime import date
from errno import ENOSPC
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import stats

from laughline.analysis.intervals import mean_interval
from laughline.data.records import Coverage, Withdrawal
from laughline.data.scores import Observation
from laughline.data.sounds import LAUGH
from laughline.data.study import StudyEvent
from laughline.data.visits import TaskResult, Visit
from laughline.device.listener.ambient import read_ambient, write_ambient
from laughline.device.store import people, tally
from laughline.device.store.database import DATABASE_FILE, StoreError, connect, open_store, set_aside
from laughline.device.store.erasure import erase, scrub
from laughline.device.store.salvage import erase_from_set_aside
from laughline.device.store.tables import select
from laughline.device.store.visits import discard_visit, save_visit
from laughline.device.store.withdrawal import withdraw
from tests.support.commands import laughline
from tests.support.homes import day, events_of, hour, save
from tests.support.in_process import run

SECRET = 0.123456789


def add_person(state, name, *, study):
    person = people.record_consent(state, name, *(["checks", "study"] if study else ["checks"]), now=0)
    visit = Visit(pseudonym=person.pseudonym, at=0, clock_trusted=True, microphone="usb")
    result = visit.add("posed_laugh", [Observation(kind="laugh", measures={"duration_s": 1})])
    save_visit(state, visit, events_of(result, ({}, {"mfcc": [SECRET] * 156})))
    return person


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@given(st.lists(st.floats(0, 20), min_size=5, max_size=40, unique=True), st.integers(1, 4))
def test_summaries_merge_to_the_statistics_of_all_values(values, cut):
    whole = day("2026-03-10", "duration_s", values[:cut]).merge(day("2026-03-10", "duration_s", values[cut:]))
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    assert (whole.mean, whole.sd) == pytest.approx((np.mean(values), np.std(values, ddof=1)))
    assert mean_interval(whole.mean, whole.sd, whole.n)[1] - whole.mean == pytest.approx(margin, rel=1e-3)
    assert (
        list(whole.histogram)
        == np.histogram(values, [-1, *LAUGH.measures["duration_s"].edges, 99])[0].tolist()
    )


def test_only_a_finished_day_of_five_laughs_may_leave():
    five = day("2026-03-10", "bursts", [4] * 5)
    assert five.may_leave(date(2026, 3, 11))
    assert not five.may_leave(date(2026, 3, 10))
    assert not replace(five, n=4).may_leave(date(2026, 3, 11))


def test_an_unwritten_tally_is_bounded():
    held = tally.Tally()
    held.add_time(30_000 * 3600, 30_000 * 3600, "listening", "usb", "detector", clock_trusted=True)
    assert len(held.records) == 20_000
    assert max(row.hour for row in held.records.values()) == 29_999 * 3600


def test_features_are_kept_only_with_study_consent_and_go_with_it(tmp_path):
    with open_store(tmp_path) as connection:
        add_person(tmp_path, "P-1", study=False)
        assert select(connection, StudyEvent) == []
        person = add_person(tmp_path, " p-1", study=True)
        assert (len(people.people(connection)), len(select(connection, StudyEvent))) == (1, 1)
        withdraw(tmp_path, [Withdrawal(person.pseudonym, "study", 5)])
        assert len(select(connection, TaskResult)) == 2
        assert select(connection, Withdrawal) == [Withdrawal(person.pseudonym, "study", 5)]
    assert str(SECRET).encode() not in on_disk(tmp_path)


def test_erase_leaves_nothing_in_any_file_while_another_connection_is_open(tmp_path):
    connection = connect(tmp_path)
    add_person(tmp_path, "Participant 7731", study=True)
    for folder in ("damaged-1", "outbox"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "copy").write_text("Participant 7731")
    (tmp_path.parent / "same-blocks").hardlink_to(tmp_path / "outbox/copy")
    erase(tmp_path)
    assert not (tmp_path.parent / "same-blocks").read_bytes().strip(b"\0")
    for trace in ("Participant 7731", str(SECRET), "posed_laugh"):
        assert trace.encode() not in on_disk(tmp_path)
    connection.close()


def test_erasure_says_so_when_a_reader_keeps_traces_alive(tmp_path):
    reader, writer = connect(tmp_path), connect(tmp_path, wait_s=0)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM people").fetchall()
    with pytest.raises(StoreError, match="traces remain"):
        scrub(writer)


def test_a_damaged_database_can_be_erased(tmp_path):
    (tmp_path / "laughline.db").write_text("Participant 7731" * 99)
    erase(tmp_path)
    assert on_disk(tmp_path) == b""


@pytest.mark.parametrize("command", [["listen"], ["status"], ["mute"], ["erase", "--yes"]])
def test_a_state_folder_from_a_newer_version_is_refused_untouched(tmp_path, command):
    connection = connect(tmp_path)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    (tmp_path / "damaged-1").mkdir()
    before = on_disk(tmp_path), tmp_path.stat().st_mtime_ns
    assert "newer Laughline" in laughline(*command, "--state-dir", tmp_path, status=1).stderr
    assert (on_disk(tmp_path), tmp_path.stat().st_mtime_ns) == before


def test_erase_leaves_alone_what_is_not_its_own(tmp_path):
    for folder in ("damaged-photos", "outbox"):
        (tmp_path / folder).mkdir()
    erase(tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
    connect(tmp_path).close()
    erase(tmp_path)
    assert (tmp_path / "damaged-photos").exists()


@pytest.mark.parametrize("damage", ["a page", "the header", "the end"])
def test_a_withdrawal_reaches_a_damaged_database_and_keeps_what_can_be_read_of_others(tmp_path, damage):
    add_person(tmp_path, "Ana Quiroga", study=True)
    add_person(tmp_path, "Benito", study=False)
    save(tmp_path, *(hour(n * 3600) for n in range(500)))
    with (tmp_path / DATABASE_FILE).open("r+b") as file:
        if damage == "the end":
            file.truncate(file.seek(-4096, 2))
        else:
            file.seek(2 * 4096 * (damage == "a page"))
            file.write(b"\xff" * 100)
    folder = set_aside(tmp_path)
    before, dated = on_disk(folder), folder.stat().st_mtime
    stranger, again = (add_person(tmp_path, name, study=False) for name in ("Carla", "Ana Quiroga"))
    withdraw(tmp_path, [Withdrawal(stranger.pseudonym, "all", 5)])
    assert on_disk(folder) == before
    assert withdraw(tmp_path, [Withdrawal(again.pseudonym, "all", 5)], may_lose_others=True).unreached == []
    found = [trace.encode() in on_disk(tmp_path) for trace in ("Quiroga", str(SECRET), "Benito")]
    assert (found, folder.stat().st_mtime) == (
        [False, False, damage != "the header"],
        pytest.approx(dated, abs=1e-3),
    )


def spoil_page(state, holding):
    """Overwrite the page that holds some bytes, and set the database aside."""
    with open_store(state) as connection:
        scrub(connection)
        (size,) = connection.execute("PRAGMA page_size").fetchone()
    content = bytearray((state / DATABASE_FILE).read_bytes())
    start = content.rindex(holding) // size * size
    content[start : start + size] = b"\xff" * size
    (state / DATABASE_FILE).write_bytes(content)
    return set_aside(state)


def test_a_withdrawal_keeps_the_rows_that_lie_beyond_the_damage(tmp_path):
    ana = add_person(tmp_path, "Ana", study=True)
    hours = [hour(n * 3600) for n in range(1000)]
    hours[300] = replace(hours[300], reason="too_noisy")
    folder = spoil_page(save(tmp_path, *hours), b"too_noisy")
    withdraw(tmp_path, [Withdrawal(ana.pseudonym, "all", 5)], may_lose_others=True)
    with open_store(folder) as connection:
        kept = select(connection, Coverage)
    assert {hours[0], hours[-1]} < set(kept)
    assert len(kept) > 900  # a page holds under 100


def test_a_withdrawal_keeps_the_checks_of_others_whose_names_cannot_be_read(tmp_path):
    ana, benito = (add_person(tmp_path, name, study=True) for name in ("Ana", "Benito"))
    folder = spoil_page(tmp_path, b"Benito")
    withdraw(tmp_path, [Withdrawal(ana.pseudonym, "all", 5)], may_lose_others=True)
    with open_store(folder) as connection:
        (check,), (features,) = select(connection, TaskResult), select(connection, StudyEvent)
    assert (check.pseudonym, features.check_id) == (benito.pseudonym, check.id)


def test_other_peoples_unreadable_rows_are_destroyed_only_after_a_warning(tmp_path):
    ana, _ = (add_person(tmp_path, name, study=True) for name in ("Ana", "Benito"))
    folder = spoil_page(tmp_path, b"Benito")
    before = (folder / DATABASE_FILE).read_bytes()
    asked = laughline("consent", "withdraw", "Ana", "--state-dir", tmp_path, input="n\n", status=130).stdout
    assert asked.index("other people's") < asked.index("This cannot be undone")
    assert withdraw(tmp_path, [Withdrawal(ana.pseudonym, "all", 5)]).unreached == [
        folder
    ]  # as the clinic asks
    assert (folder / DATABASE_FILE).read_bytes() == before


def test_a_withdrawal_leaves_the_files_beside_a_damaged_database_unless_they_name_the_person(tmp_path):
    ana = add_person(tmp_path, "Ana", study=True)
    folder = set_aside(tmp_path)
    (folder / "hours.csv").write_text("what a technician rescued")
    (folder / "all.sql").write_text(f"and more of it, with {ana.pseudonym}")
    withdraw(tmp_path, [Withdrawal(ana.pseudonym, "all", 5)])
    assert sorted(path.name for path in folder.iterdir()) == ["hours.csv", DATABASE_FILE]


def test_a_damaged_database_stays_until_its_sound_copy_is_on_the_disk(tmp_path, monkeypatch):
    ana = add_person(tmp_path, "Ana", study=True)
    before = ((folder := set_aside(tmp_path)) / DATABASE_FILE).read_bytes()
    monkeypatch.setattr("laughline.host.files.NamedTemporaryFile", Mock(side_effect=OSError(ENOSPC, "full")))
    assert erase_from_set_aside(tmp_path, [Withdrawal(ana.pseudonym, "all", 5)], may_lose_others=False) == [
        folder
    ]
    assert (folder / DATABASE_FILE).read_bytes() == before


@pytest.mark.parametrize(("answer", "after"), [(True, None), (False, False)])
def test_after_an_erasure_a_yes_to_listening_is_asked_again(tmp_path, answer, after):
    write_ambient(save(tmp_path), is_allowed=answer)
    run("erase", "--yes", "--state-dir", tmp_path)
    assert read_ambient(tmp_path) is after


@pytest.mark.parametrize(("backed_up", "restored"), [(4096, 2048), (2048, 4096)])
def test_a_backup_is_restored_whatever_the_page_size_of_either(tmp_path, monkeypatch, backed_up, restored):
    for name, size in ("Ana", backed_up), ("Benito", restored):  # release 0.1.0 had pages of 4096 bytes
        monkeypatch.setattr("laughline.device.store.database._PAGE_BYTES", size)
        add_person(tmp_path / name, name, study=False)
    run("backup", "--out", backup := tmp_path / "backup.zip", "--state-dir", tmp_path / "Ana")
    run("restore", backup, "--yes", "--state-dir", tmp_path / "Benito")
    with open_store(tmp_path / "Benito") as connection:
        assert [person.name for person in people.people(connection)] == ["Ana"]
        assert len(select(connection, TaskResult)) == 1


def test_a_check_that_was_discarded_since_a_backup_does_not_return_with_it(tmp_path):
    add_person(state := tmp_path / "state", "Ana", study=True)
    run("backup", "--out", backup := tmp_path / "backup.zip", "--state-dir", state)
    with open_store(state) as connection:
        (result,) = select(connection, TaskResult)
    discard_visit(state, result.visit)
    run("restore", backup, "--yes", "--state-dir", state)
    with open_store(state) as connection:
        assert select(connection, TaskResult) == select(connection, StudyEvent) == []
