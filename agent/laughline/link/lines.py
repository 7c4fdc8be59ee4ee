"""Reads the JSON Lines file that carries a device's rows to a clinic, or a study's to a workstation."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.data.messages import DECODE_ERRORS
from laughline.data.snapshot import FORMAT, SENT_LISTS, DeviceSnapshot, Heartbeat, gather

MAX_FILE_BYTES = 500 * 2**20  # a device-year takes about 3 MB
_ADVICE = "give a file that `laughline export --format jsonl` wrote"


class _Head(Struct):
    format: int
    records: int  # how many lines follow, so that a stick pulled out too early is noticed


def read_lines(path: Path, *, only_withdrawals: bool = False) -> list[DeviceSnapshot]:
    """Return every snapshot in a file, or none. Its withdrawals can be read whatever else is damaged."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MB; export a shorter period at a time")
    parts: list[tuple[_Head, Heartbeat, list[Struct]]] = []
    for number, line in _lines(path):
        try:
            fields = msgspec.json.decode(line, type=dict[str, Any])
            if fields.get("record") == "heartbeat":
                if (head := msgspec.convert(fields, _Head)).format > FORMAT:
                    raise InputError(f"{path}: written by a newer Laughline; upgrade to read it")
                parts.append((head, msgspec.convert(fields, Heartbeat), []))
            elif not (parts and (table := f"{fields.get('record')}s") in SENT_LISTS):
                raise InputError(f"{path}, line {number}: not a record that belongs here; {_ADVICE}")
            elif table == "withdrawals" or not only_withdrawals:
                parts[-1][2].append(msgspec.convert(fields, SENT_LISTS[table]))
        except DECODE_ERRORS as error:
            if not only_withdrawals:
                is_invalid = isinstance(error, msgspec.ValidationError)
                cause = str(error) if is_invalid else f"cut short, or not JSON Lines; {_ADVICE}"
                raise InputError(f"{path}, line {number}: {cause}") from error
    if not parts:
        raise InputError(f"{path}: the file is empty; {_ADVICE}")
    snapshots = []
    for head, beat, rows in parts:
        if head.records != len(rows) and not only_withdrawals:
            raise InputError(
                f"{path}: it has {len(rows):,} of {head.records:,} records; export or copy it again"
            )
        stored = [row for row in rows if getattr(row, "reason", None) != "not_running"]
        snapshots.append(replace(gather(beat, stored), format=head.format))
    return snapshots


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; {_ADVICE}") from error
