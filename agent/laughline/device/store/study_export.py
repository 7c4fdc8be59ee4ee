"""Writes a study's features to a file, and remembers where, so that a withdrawal or a discard reaches it."""

import os
from collections.abc import Callable, Iterable
from io import StringIO
from pathlib import Path

from laughline.data.errors import InputError
from laughline.data.period import ALL_TIME
from laughline.data.records import Withdrawal
from laughline.data.snapshot import DeviceSnapshot, gather
from laughline.data.study import StudyEvent
from laughline.data.visits import Discard
from laughline.host.files import FILE_MODE, PRIVATE_MODE, replace_file
from laughline.link.study_file import read_study_file
from laughline.reports.jsonl import write_lines

LEDGER_FILE = "study-exports.txt"


def study_part(snapshot: DeviceSnapshot, events: list[StudyEvent]) -> DeviceSnapshot:
    """Return these events with their checks, and what says that other files' events must not be used."""
    ids = {event.check_id for event in events}
    return DeviceSnapshot(
        heartbeat=snapshot.heartbeat,
        withdrawals=snapshot.withdrawals,
        discards=snapshot.discards,
        checks=[check for check in snapshot.checks if check.id in ids],
        study_events=events,
    )


def write_export(path: Path, snapshots: Iterable[DeviceSnapshot]) -> None:
    """Replace the file in one step, readable by its owner alone."""
    write_lines(snapshots, ALL_TIME, text := StringIO())
    replace_file(path, text.getvalue(), mode=PRIVATE_MODE)


def remember_export(state_dir: Path, path: Path) -> None:
    if path.resolve() not in remembered_exports(state_dir):
        is_new = not (ledger := state_dir / LEDGER_FILE).exists()
        with ledger.open("ab") as file:
            file.write(bytes(path.resolve()) + b"\n")
        if is_new:
            ledger.chmod(FILE_MODE)


def remembered_exports(state_dir: Path) -> list[Path]:
    ledger = state_dir / LEDGER_FILE
    return [Path(os.fsdecode(line)) for line in ledger.read_bytes().splitlines()] if ledger.exists() else []


def withdraw_from_exports(state_dir: Path, withdrawal: Withdrawal) -> dict[Path, bool]:
    """Take a person out of this device's exports. Return those concerned, and whether each was reached."""
    return _erase(state_dir, withdrawal, lambda event: event.pseudonym == withdrawal.pseudonym)


def discard_from_exports(state_dir: Path, discard: Discard, events: list[StudyEvent]) -> dict[Path, bool]:
    """Take a visit's events out likewise. An earlier release's export knows them only by their features."""
    features = [event.features for event in events if event.features]
    return _erase(
        state_dir, discard, lambda event: event.check_id in discard.measures or event.features in features
    )


def _erase(
    state_dir: Path, cause: Withdrawal | Discard, is_gone: Callable[[StudyEvent], bool]
) -> dict[Path, bool]:
    reached = {}
    for path in remembered_exports(state_dir):
        try:
            snapshots = read_study_file(path)
            if any(is_gone(event) for snapshot in snapshots for event in snapshot.study_events):
                kept = [
                    study_part(each, [event for event in each.study_events if not is_gone(event)])
                    for each in snapshots
                ]
                write_export(path, [gather(each.heartbeat, [*each.rows(), cause]) for each in kept])
                reached[path] = True
        except (InputError, OSError):
            reached[path] = False
    return reached
