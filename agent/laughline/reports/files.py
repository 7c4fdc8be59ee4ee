"""Writes pages and exports to disk."""

import os
from functools import partial
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from laughline.errors import InputError
from laughline.reports.cohort import Cohort, Row, cohort_page, cohort_rows, link_to, page_of
from laughline.reports.extract import joined
from laughline.reports.findings import Request, examine
from laughline.reports.pages import patient_page

CLINIC_FILE = "clinic.db"  # in the state folder, where `collect` is given no other
_SQLITE_MAGIC = b"SQLite format 3\0"


def write_file(path: Path, text: str, *, durably: bool = True) -> None:
    """By default the text is on the disk when this returns, so that a USB stick may be pulled out."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC:
                raise InputError(f"{path}: this is a database; give --out another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(text.encode())
        if durably and path.is_file():
            file.flush()
            os.fsync(file.fileno())


def write_cohort(cohort: Cohort, request: Request, out: Path, *, with_devices: bool = True) -> list[Row]:
    """Write the cohort page first, then the devices' reports in its order, so that it can be read at once."""
    rows = cohort_rows(cohort, request)
    link = partial(link_to, out) if with_devices else None
    write_file(out, cohort_page(rows, request, link=link, unknown_refused=cohort.refused_from_strangers()))
    for row in tqdm(
        rows if with_devices else [], "reports", unit="device", delay=2, leave=False, disable=None
    ):
        found = examine(joined(cohort.extracts(row.name)), request, by_file=cohort.by_file(row.name))
        page = patient_page(found, cohort_link=f"../{quote(out.name)}")
        write_file(page_of(out, row.name), page, durably=False)
    return rows
