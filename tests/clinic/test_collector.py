import json
import random
import re
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from laughline.analysis.findings import Request
from laughline.cli.report import export, report
from laughline.data.errors import InputError
from laughline.data.messages import MAX_MESSAGE_BYTES
from laughline.data.records import Replay, Withdrawal
from laughline.data.snapshot import gather, joined
from laughline.device.store.erasure import erase
from laughline.device.store.withdrawal import withdraw
from laughline.reports.html.cohort import by_urgency
from laughline_clinic.cli.collect import collect
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake.collector import take_messages
from laughline_clinic.register.archive import Archive
from laughline_clinic.review.overviews import cohort
from tests.support.commands import laughline
from tests.support.homes import NOW, REAL, abstention, check, day, home, hour, live_home, save

BEAT = home(1).heartbeat
RENEWED = replace(BEAT, store="renewed", first_heard=BEAT.at)  # as an erasure leaves it


def message(beat=BEAT, **tables):
    rows = [row for some in tables.values() for row in some]
    return beat.name, msgspec.json.encode(gather(beat, rows))


def pieces(snapshot, size=100):
    rows = snapshot.rows()
    parts = (gather(snapshot.heartbeat, rows[i : i + size]) for i in range(0, len(rows), size))
    return [(snapshot.device, msgspec.json.encode(part)) for part in parts]


def take(clinic, *messages):
    return [receipt.refused for receipt in take_messages(clinic, messages, now=NOW)]


def held(clinic, name="home-1"):
    return joined(Archive(clinic).snapshots(name))


def contents(snapshot):
    return sorted(msgspec.json.encode(row) for row in snapshot.rows())


def run(command, *arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("seed", range(2))
def test_repeats_and_any_order_give_the_devices_totals(clinic, seed):
    final = replace(
        home(12, seed=seed, time_zone="Asia/Kolkata", untrusted_day=3, new_microphone=5),
        replays=[Replay(date(2026, 6, 15), "det", 2, 20.0, 3)],
        abstentions=[abstention("2026-06-10", "noisy", 4)],
    )
    earlier = replace(
        final,
        heartbeat=replace(final.heartbeat, at=NOW - 999, reason="muted"),
        hours=[replace(row, seconds=9.0, laughs=0, clock_trusted=True) for row in final.hours],
        days=[replace(row, n=5, mean=1.0) for row in final.days if row.n > 5],
        replays=[Replay(date(2026, 6, 15), "det", 1, 10.0, 1)],
        abstentions=[abstention("2026-06-10", "noisy", 1)],
    )
    messages = (pieces(final) + pieces(earlier)) * 2
    random.Random(seed).shuffle(messages)
    for start in range(0, len(messages), 3):
        assert not any(take(clinic, *messages[start : start + 3]))
    assert contents(held(clinic)) == contents(final)
    assert held(clinic).heartbeat == final.heartbeat


def test_a_device_that_moves_to_another_zone_doubles_nothing(clinic):
    before = home(6)
    take(clinic, *pieces(before))
    take(clinic, message(replace(before.heartbeat, time_zone="Pacific/Auckland")))
    assert contents(held(clinic)) == contents(before)


def test_the_stores_before_and_after_an_erasure_add_up(clinic):
    take(
        clinic,
        message(hours=[hour(NOW - 3600, 2000.0, 3)]),
        message(RENEWED, hours=[hour(NOW - 3600, 900.0, 1)]),
    )
    assert sorted((row.seconds, row.laughs) for row in held(clinic).hours) == [(900, 1), (2000, 3)]


@pytest.mark.parametrize("order", [(0, 1, 0), (1, 0)])
@pytest.mark.parametrize("together", [True, False])
def test_a_withdrawal_wins_over_late_and_repeated_checks(clinic, order, together):
    messages = [
        message(checks=[check("gone", NOW - 9), check("kept", NOW - 9, pseudonym="p2")]),
        message(
            RENEWED,
            withdrawals=[Withdrawal("p1", "all", 5), Withdrawal("p2", "study", 5)],
        ),
    ]
    for batch in [order] if together else [[i] for i in order]:
        take(clinic, *(messages[i] for i in batch))
    assert [row.id for row in held(clinic).checks] == ["kept"]
    assert len(held(clinic).withdrawals) == 2


def test_a_withdrawal_in_a_malformed_message_is_carried_out(clinic):
    take(
        clinic,
        message(checks=[check("gone", NOW - 9)], days=[day("2026-06-01", "bursts", [3] * 5, subject="p1")]),
    )
    assert take(clinic, message(withdrawals=[Withdrawal("p1", "all", 5)], hours=[hour(NOW, 4000.0)]))[0]
    assert held(clinic).checks == held(clinic).days == []


def test_seconds_that_were_booked_again_follow_the_latest_message(clinic):
    earlier = message(replace(BEAT, at=NOW - 60), hours=[hour(NOW - 3600, 3000.0)])
    later = message(hours=[hour(NOW - 3600, 0.0), hour(NOW - 3600, 3000.0, reason="microphone_dead")])
    take(clinic, earlier, later, earlier)
    assert {row.reason: row.seconds for row in held(clinic).hours} == {
        "listening": 0,
        "microphone_dead": 3000,
    }


def test_a_withdrawn_check_leaves_no_trace_in_the_file(tmp_path):
    with open_clinic(str(tmp_path / "clinic.db")) as clinic:
        take(clinic, message(checks=[check("tell-tale", NOW - 9)]))
        assert b"tell-tale" in (tmp_path / "clinic.db").read_bytes()
        take(clinic, message(withdrawals=[Withdrawal("p1", "all", 5)]))
        assert not any(b"tell-tale" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_device_cannot_touch_anothers_rows(clinic):
    take(clinic, message(hours=[hour(NOW - 3600, 5.0)], checks=[check("c", NOW - 9)]))
    before, other = contents(held(clinic)), replace(BEAT, name="home-2")
    take(clinic, message(other, hours=[hour(NOW - 3600)], withdrawals=[Withdrawal("p1", "all", 5)]))
    assert take(clinic, ("home-2", message(hours=[hour(NOW)])[1]))[0].startswith("wrong identity")
    assert contents(held(clinic)) == before


def test_bad_messages_are_refused_and_counted_and_hold_up_no_other(clinic):
    good = message(hours=[hour(NOW - 3600)])
    bad = [
        *(("home-1", payload) for payload in (b"", b"\xff", b"[]", b'{"format":1}', b'{"x":' + b"[" * 10**5)),
        ("home-1", good[1].replace(b'"format":3', b'"format":4')),
        ("home-1", good[1] + b" " * MAX_MESSAGE_BYTES),
        message(replace(BEAT, time_zone="Nowhere/Land")),
        message(replace(BEAT, at=1e300)),
        message(hours=[hour(NOW, 4000.0)]),
        message(hours=[hour(NOW, laughs=-1)]),
        message(hours=[hour(NOW, laughs=2**40)]),
        message(hours=[hour(NOW, microphone="a\0b")]),
        ("home-1", message(days=[day("2026-02-03", "pitch_hz", [200] * 5)])[1].replace(b"02-03", b"02-30")),
        message(days=[day("2026-02-03", "pitch_hz", [200] * 4)]),
        message(checks=[check("c", NOW, score=7.0)]),
    ]
    assert [refused is not None for refused in take(clinic, *bad, good)] == [True] * len(bad) + [False]
    (row,) = by_urgency(cohort(Archive(clinic), Request(now=NOW)))
    assert f"{len(bad)} messages refused." in row.notes
    assert len(held(clinic).rows()) == 1


def test_a_value_that_only_postgresql_rejects_holds_up_no_other(new_postgresql_database):
    with open_clinic(new_postgresql_database()) as clinic:
        long = ["".join(map(chr, random.Random(i).sample(range(0x20000, 0x2A000), 256))) for i in range(3)]
        row = replace(
            day("2026-02-03", long[0], [1] * 5), microphone=long[1], detector=long[2]
        )  # for its index
        results = take(clinic, message(days=[row]), message())
    assert [refused is None for refused in results] == [False, True]


def test_the_cohort_puts_silent_devices_and_changes_first(clinic):
    stories = {"a": {}, "b": {"shifts": {"pitch_hz": (25, 1.3)}}, "c": {"silent_days": 4}, "d": {"days": 5}}
    for name, story in stories.items():
        take(clinic, *pieces(home(**{"days": 60, "name": name, "check_every": 0, **story}), 1000))
    rows = by_urgency(cohort(Archive(clinic), Request(now=NOW)))
    assert [(row.name, row.status) for row in rows] == [
        *zip("cbda", ["silent", "changed", "unknown", "steady"], strict=True)
    ]
    assert rows[1].findings[0].startswith("Laughs in the room: laugh pitch rose")


def test_a_large_cohort_is_shared_among_workers_and_every_row_has_its_page(clinic, database, tmp_path):
    names = [f"home-{i}" for i in range(25)]
    take(clinic, *(message(replace(BEAT, name=name), hours=[hour(NOW - 3600)]) for name in names))
    laughline("report", "--database", database, "--to", "2026-06-15", "--out", tmp_path / "cohort.html")
    links = re.findall(r'<a href="(.*?)">(.*?)</a>', (tmp_path / "cohort.html").read_text())
    assert sorted(name for _, name in links) == sorted(names)
    assert all(f"<h1>{name}</h1>" in (tmp_path / link).read_text() for link, name in links)


def test_a_usb_stick_gives_the_clinic_the_devices_own_report(database, tmp_path):
    state, stick = save(tmp_path / "device", snapshot=live_home(8)), tmp_path / "stick"
    run(export, "--state-dir", state, "--out", stick / "HOME.JSONL")
    (stick / "._HOME.JSONL").write_bytes(b"\0")
    for naming in ([], ["--device", "home-1"], []):
        run(collect, stick, "--database", database, *naming)
        assert run(report, "--database", database, "--out", tmp_path / "cohort.html").startswith("1 device:")
    there = json.loads(run(report, "--database", database, "--device", "home-1", "--json"))
    assert there["heard"] == json.loads(run(report, "--state-dir", state, "--json"))["heard"]
    assert [page.name[:7] for page in (tmp_path / "cohort-devices").iterdir()] == ["home-1-"]
    with pytest.raises(InputError, match="already filed under home-1"):
        run(collect, stick, "--database", database, "--device", "home-2")


def test_a_withdrawal_on_a_stick_reaches_rows_from_before_an_erasure(database, tmp_path):
    state = save(tmp_path / "device", check("gone", NOW))
    run(export, "--state-dir", state, "--out", tmp_path / "old.jsonl")
    run(collect, tmp_path / "old.jsonl", "--database", database)
    assert ",gone," in run(export, "--database", database)
    withdraw(state, [Withdrawal("p1", "all", int(NOW))])
    erase(state)
    run(export, "--state-dir", state, "--out", tmp_path / "new.jsonl")
    run(collect, tmp_path / "new.jsonl", tmp_path / "old.jsonl", "--database", database)
    assert ",gone," not in run(export, "--database", database)


def test_one_persons_export_holds_their_checks_alone(tmp_path):
    state = save(tmp_path / "device", check("mine", NOW), check("theirs", NOW, pseudonym="p2"))
    lines = run(export, "--state-dir", state, "--person", "p1", "--format", "jsonl").splitlines()
    assert [json.loads(line).get("id") for line in lines] == [None, "mine"]


def test_the_default_database_is_found_by_report(tmp_path):
    run(export, "--state-dir", save(tmp_path / "device", hour(NOW)), "--out", tmp_path / "a.jsonl")
    run(collect, tmp_path / "a.jsonl", "--state-dir", tmp_path / "clinic")
    assert run(report, "--state-dir", tmp_path / "clinic").startswith("1 device:")


def test_other_databases_are_left_alone(tmp_path):
    with open_clinic(newer := str(tmp_path / "newer.db")), closing(sqlite3.connect(newer)) as raw, raw:
        raw.execute("UPDATE clinic SET format = 99")
    for path, cause in (
        (newer, "newer Laughline"),
        (save(tmp_path / "device") / "laughline.db", "not a database"),
    ):
        before = Path(path).read_bytes()
        with pytest.raises(InputError, match=cause), open_clinic(str(path)):
            pass
        assert Path(path).read_bytes() == before


def test_a_model_with_a_long_name_holds_up_no_delivery(tmp_path):
    state = save(tmp_path / "device", replace(REAL, name="é" * 300), hour(NOW))
    run(export, "--state-dir", state, "--out", tmp_path / "a.jsonl")
    assert "stored 2 rows" in run(collect, tmp_path / "a.jsonl", "--state-dir", tmp_path / "clinic")


def test_the_cohort_follows_checks_up_to_its_last_day(clinic):
    story = {"shifts": {"hnr_db": (25, 0.6)}, "check_every": 1}
    take(clinic, *pieces(replace(home(60, **story), hours=[], days=[]), 1000))
    (row,) = by_urgency(cohort(Archive(clinic), Request(now=NOW, last=date(2026, 6, 10))))
    assert row.last_check == date(2026, 6, 10)
    assert [flag.series.split("/")[2] for flag in row.flags if flag.kind == "change"] == ["vowel"]
