"""The folder of nightly backups. None in it outlasts a withdrawal by more than a night."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from laughline.host.settings import Settings
from laughline_clinic.db.identity import lineage
from laughline_clinic.db.ledger import Ledger
from laughline_clinic.fleet.setup import is_installed
from laughline_clinic.maintenance.backup_file import pack

KEPT = 14
_SYSTEM_FOLDER = Path("/var/backups/laughline-clinic")
_NAME = re.compile(r"clinic_[\dT-]+Z_(?P<lineage>[\w-]+)_(?P<withdrawals>[0-9a-f]+)(\.replaced)?\.tar\.gz")


class Saved(NamedTuple):
    path: Path
    lineage: str
    withdrawals: str  # the digest of those that it follows


def backup_dir(settings: Settings) -> Path:
    if settings.clinic.backup_dir:
        return settings.state_path / Path(settings.clinic.backup_dir).expanduser()
    return _SYSTEM_FOLDER if is_installed(settings) else settings.state_path / "backups"


def save(
    database: Path, ledger: Ledger, settings: Settings, now: float, *, is_replaced: bool = False
) -> Path:
    """Put a backup in the folder. One that `is_replaced` is of what a restore is about to replace."""
    (folder := backup_dir(settings)).mkdir(0o700, parents=True, exist_ok=True)
    moment = f"{datetime.fromtimestamp(now, UTC):%Y-%m-%dT%H%M%SZ}"
    name = f"clinic_{moment}_{lineage(ledger.clinic)}_{ledger.withdrawals_digest()}"
    pack(database, settings, out := folder / f"{name}{'.replaced' if is_replaced else ''}.tar.gz")
    return out


def saved(settings: Settings) -> list[Saved]:
    """Return the folder's backups, the latest first."""
    paths = sorted(backup_dir(settings).glob("clinic_*"), reverse=True)
    return [Saved(path, *named.group(1, 2)) for path in paths if (named := _NAME.fullmatch(path.name))]


def take_over(settings: Settings, replaced: Ledger, restored: Ledger) -> dict[Path, Path]:
    """Name a replaced database's backups as the restored one's, which prunes them. Return the new names.

    One that may hold what was withdrawn goes the next night. The rest last as long as any backup does.
    """
    renamed = {}
    for each in saved(settings):
        if each.lineage == lineage(replaced.clinic):
            is_clean = each.withdrawals == replaced.withdrawals_digest() and replaced.has_withdrawals_of(
                restored
            )
            digest = restored.withdrawals_digest() if is_clean else each.withdrawals
            old, new = f"_{each.lineage}_{each.withdrawals}", f"_{lineage(restored.clinic)}_{digest}"
            renamed[each.path] = each.path.rename(each.path.with_name(each.path.name.replace(old, new)))
    return renamed


def prune(settings: Settings, latest: Path, ledger: Ledger) -> int:
    """Delete the backups from before a withdrawal, and the oldest beyond KEPT. Return how many went.

    Another database's stay: if this one began empty after a loss, they are all that is left.
    """
    earlier = [
        each for each in saved(settings) if each.lineage == lineage(ledger.clinic) and each.path != latest
    ]
    digest = ledger.withdrawals_digest()
    kept = [each for each in earlier if each.withdrawals == digest][: KEPT - 1]
    unfinished = latest.parent.glob(".clinic_*")  # after a power cut
    for path in (*(each.path for each in earlier if each not in kept), *unfinished):
        path.unlink()
    return len(earlier) - len(kept)
