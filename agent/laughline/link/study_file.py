"""Reads a file of a study's features: JSON Lines, or the single document of earlier releases."""

from pathlib import Path

import msgspec
from msgspec import Struct

from laughline.data.errors import InputError
from laughline.data.records import Withdrawal
from laughline.data.snapshot import DeviceSnapshot, Heartbeat
from laughline.data.study import StudyEvent
from laughline.data.visits import TaskResult
from laughline.link.lines import read_lines

_DOCUMENT_MARK = b'"study_export_format"'  # an earlier release's first key


class _Laugh(Struct):
    pseudonym: str
    elicitation: str
    features: dict[str, list[float]]
    pitch_hz: float | None
    voiced_share: float


class _Document(Struct):
    device: str
    laughs: list[_Laugh]
    withdrawn: list[str] = []


def read_study_file(path: Path) -> list[DeviceSnapshot]:
    try:
        with path.open("rb") as file:
            is_document = _DOCUMENT_MARK in file.read(100)
        if is_document:
            return [_as_snapshot(msgspec.json.decode(path.read_bytes(), type=_Document))]
        return read_lines(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not a file that `laughline consent export` wrote ({error})") from error


def _as_snapshot(document: _Document) -> DeviceSnapshot:
    """Make each laugh a check of its own. The document has no times, so 0 and 1 stand for their order."""
    beat = Heartbeat(
        store=document.device,
        at=0,
        clock_trusted=False,
        time_zone="UTC",
        first_heard=None,
        reason="not_running",
        has_laugh_model=False,
    )
    snapshot = DeviceSnapshot(heartbeat=beat)
    for number, laugh in enumerate(document.laughs):
        key, who = f"laugh-{number}", laugh.pseudonym
        task = f"{laugh.elicitation}_laugh"
        snapshot.checks.append(
            TaskResult(
                id=key, kind=task, pseudonym=who, at=0, clock_trusted=False, microphone="", n=1, measures={}
            )
        )
        snapshot.study_events.append(
            StudyEvent(
                check_id=key,
                number=0,
                pseudonym=who,
                at=0,
                rejoined=1 if who in document.withdrawn else 0,
                measures={"pitch_hz": laugh.pitch_hz, "voiced_share": laugh.voiced_share},
                features=laugh.features,
            )
        )
    rejoined = {laugh.pseudonym for laugh in document.laughs}
    for who in document.withdrawn:
        snapshot.withdrawals.append(Withdrawal(who, "study", 0 if who in rejoined else 1))
    return snapshot
