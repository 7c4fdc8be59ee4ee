"""The export at the end of a study: every table at one moment, with a dictionary and checksums, read-only."""

import csv
import hashlib
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TextIO

from sqlalchemy import Engine, select

from laughline.analysis.findings import Request
from laughline.data.errors import InputError
from laughline.data.period import ALL_TIME
from laughline.data.treatments import TREATMENT_KINDS
from laughline.data.wording import count, listed
from laughline.host.files import sync_to_disk
from laughline.reports.csv import write_csv
from laughline.reports.dictionary import write_dictionary
from laughline.reports.tables import write_table
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.db.schema import checks, links, patients, ratings, stores, treatments
from laughline_clinic.maintenance.backup_file import copied
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.patients import list_patients
from laughline_clinic.review import exports

SUMS_FILE = "SHA256SUMS"
_FILE_MODE, _FOLDER_MODE = 0o400, 0o500
_CODE = "The patient's study code"
# The register's files, each with its columns' meanings. Notes are left out, since one may hold a name.
_REGISTER = {
    "patients.csv": {
        "patient": _CODE,
        "birth_year": "The year of their birth",
        "sex": "Their sex, as the register has it",
        "diagnosis": "`pd` for Parkinson's disease, `control`, or another diagnosis as it was typed",
        "stopped": "When they stopped taking part and left their data, in UTC. Empty if they did not",
    },
    "updrs.csv": {
        "patient": _CODE,
        "day": "The day of the examination",
        "scale": "The rating scale. Empty if it was not stated",
        "part": "Its part, or the total. Empty if it was not stated",
        "state": "Whether their medication was working. Empty if it was not stated",
        "updrs": "The score",
    },
    "events.csv": {
        "patient": _CODE,
        "day": "The day of the event",
        "kind": "; ".join(f"`{code}`: {label}" for code, label in TREATMENT_KINDS.items()),
        "starts_baseline": "true if their baseline begins afresh on that day",
    },
}


class StudyExport(NamedTuple):
    digest: str  # of the file of checksums, and so of the whole export
    summary: str


def write_study_export(engine: Engine, out: Path, now: float) -> StudyExport:
    """Write a new folder, whole or not at all."""
    if not out.parent.is_dir() or (out.exists() and (not out.is_dir() or any(out.iterdir()))):
        raise InputError(f"{out}: give a new folder, in one that exists. An export is never written over")
    with (
        copied(engine) as (file, _),
        open_clinic(str(file), create=False) as copy,
        TemporaryDirectory(dir=out.parent, prefix=".laughline-") as scratch,
    ):
        (folder := Path(scratch, "export")).mkdir(0o700)
        _write_tables(copy, folder, now)
        summary = _summary(copy)
        (folder / "README.txt").write_text(
            f"A study's data, as Laughline {version('laughline')} held it at "
            f"{datetime.fromtimestamp(now, UTC):%Y-%m-%d %H:%M} UTC.\n{summary}\n"
            f"dictionary.csv explains each column. `sha256sum -c {SUMS_FILE}` checks every file.\n",
            encoding="utf-8",
        )
        sums = "".join(f"{_sha256(path)}  {path.name}\n" for path in sorted(folder.iterdir()))
        (folder / SUMS_FILE).write_text(sums)
        for path in folder.iterdir():
            sync_to_disk(path)
        folder.rename(out)
    with suppress(PermissionError):  # a USB stick's file system has no modes
        for path in out.iterdir():
            path.chmod(_FILE_MODE)
        out.chmod(_FOLDER_MODE)
    sync_to_disk(out.parent)
    return StudyExport(_sha256(out / SUMS_FILE), summary)


def _write_tables(engine: Engine, folder: Path, now: float) -> None:
    for table in ("days", "visits"):
        with _csv_file(folder / f"{table}.csv") as file:
            exports.write_table(engine, table, Request(now=now), file)
    with _csv_file(folder / "values.csv") as file:
        write_csv(exports.placed(Archive(engine)), ALL_TIME, file)
    with engine.connect() as connection:
        enrolled = connection.execute(select(patients).filter_by(withdrawn_at=0).order_by(patients.c.code))
        rows = {
            "patients.csv": [
                {**row, "patient": row["code"], "stopped": _moment(row["stopped_at"])}
                for row in enrolled.mappings()
            ],
            **{
                name: list(
                    map(dict, connection.execute(select(table).order_by(*table.primary_key)).mappings())
                )
                for name, table in (("updrs.csv", ratings), ("events.csv", treatments))
            },
        }
    with _csv_file(folder / "dictionary.csv") as dictionary:
        write_dictionary(dictionary)
        for name, columns in _REGISTER.items():
            csv.writer(dictionary).writerows(
                [column, "", words, "", name] for column, words in columns.items()
            )
            with _csv_file(folder / name) as file:
                write_table(columns, rows[name], file)


def _summary(engine: Engine) -> str:
    """Say how much the export holds, and what of it has yet to be settled."""
    archive = Archive(engine)
    with engine.connect() as connection:
        n_patients = len(list_patients(connection))
        link = select(links).where(links.c.store == checks.c.store, links.c.pseudonym == checks.c.pseudonym)
        with_checks = select(stores.c.device).join(checks, checks.c.store == stores.c.id).distinct()
        unlinked = sorted(connection.scalars(with_checks.where(checks.c.pseudonym != "", ~link.exists())))
    said = [f"It holds {count(n_patients, 'patient')} and {count(len(archive.names()), 'device')}."]
    if waiting := [name for name in archive.names() if archive.contested(name)]:
        said.append(f"Some data of {listed(waiting)} waits for someone to say whose it is, and is left out.")
    if nobodys := [name for name in archive.names() if any(each.is_new for each in archive.accepted(name))]:
        said.append(f"A stay of {listed(nobodys)} has no patient, so its days are in values.csv alone.")
    if unlinked:
        said.append(f"Some checks on {listed(unlinked)} have no patient, as nobody has said who did them.")
    return " ".join(said)


def _csv_file(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="")


def _moment(at: int) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat() if at else ""


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
