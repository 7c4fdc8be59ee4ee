"""Which withdrawals the clinic has confirmed. `sync` notes them here, since the kiosk has no network."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from laughline.data.records import Withdrawal
from laughline.device.store import consent_file
from laughline.host.files import FILE_MODE, replace_file

RECEIPTS_FILE = "receipts.json"


class _Receipts(Struct, frozen=True):
    withdrawals: frozenset[Withdrawal] = frozenset()


def note_withdrawals(state_dir: Path, withdrawals: Iterable[Withdrawal]) -> None:
    """Record that the clinic has confirmed these."""
    known = _confirmed(state_dir)
    if (confirmed := known.union(withdrawals)) != known:
        replace_file(state_dir / RECEIPTS_FILE, msgspec.json.encode(_Receipts(confirmed)), mode=FILE_MODE)


def has_unconfirmed_withdrawal(state_dir: Path) -> bool:
    return not _confirmed(state_dir).issuperset(consent_file.read(state_dir).withdrawals)


def _confirmed(state_dir: Path) -> frozenset[Withdrawal]:
    try:
        return msgspec.json.decode((state_dir / RECEIPTS_FILE).read_bytes(), type=_Receipts).withdrawals
    except (FileNotFoundError, msgspec.DecodeError):
        return frozenset()
