"""What the screen must know of the clinic's copy. `sync` notes it here, since the kiosk has no network."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from laughline.data.records import Withdrawal
from laughline.device.store import consent_file
from laughline.host.files import FILE_MODE, replace_file

RECEIPTS_FILE = "receipts.json"


class _Receipts(Struct, frozen=True):
    withdrawals: frozenset[Withdrawal] = frozenset()  # that the clinic has carried out
    visits: frozenset[str] = frozenset()  # the ids of those that may have reached it


def note_withdrawals(state_dir: Path, withdrawals: Iterable[Withdrawal]) -> None:
    """Call it once the clinic has confirmed them."""
    known = _read(state_dir)
    _write(state_dir, known, _Receipts(known.withdrawals.union(withdrawals), known.visits))


def note_visits(state_dir: Path, visit_ids: Iterable[str]) -> None:
    """Call it before they are sent."""
    known = _read(state_dir)
    _write(state_dir, known, _Receipts(known.withdrawals, known.visits.union(visit_ids)))


def has_unconfirmed_withdrawal(state_dir: Path) -> bool:
    return not _read(state_dir).withdrawals.issuperset(consent_file.read(state_dir).withdrawals)


def was_sent(state_dir: Path, visit_id: str) -> bool:
    return visit_id in _read(state_dir).visits


def _read(state_dir: Path) -> _Receipts:
    try:
        return msgspec.json.decode((state_dir / RECEIPTS_FILE).read_bytes(), type=_Receipts)
    except (FileNotFoundError, msgspec.DecodeError):
        return _Receipts()


def _write(state_dir: Path, known: _Receipts, new: _Receipts) -> None:
    if new != known:
        replace_file(state_dir / RECEIPTS_FILE, msgspec.json.encode(new), mode=FILE_MODE)
