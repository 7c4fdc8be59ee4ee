"""Writes pages and exports to disk."""

import hashlib
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from laughline.analysis.findings import Findings, Request
from laughline.analysis.overview import Overview
from laughline.data.errors import InputError
from laughline.host.files import PRIVATE_MODE, replacing
from laughline.reports.html.cohort import cohort_page
from laughline.reports.html.pages import patient_page

_SQLITE_MAGIC = b"SQLite format 3\0"


@contextmanager
def text_file(path: Path, *, private: bool = False, durable: bool = False) -> Iterator[TextIO]:
    """Yield a file that takes the place of `path` only once it is whole, and that keeps its mode."""
    if path.exists() and not path.is_file():  # a pipe, say
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
        return
    umask = os.umask(0o077)  # it can be read only by setting it
    os.umask(umask)
    mode = 0o666 & ~umask
    if path.exists():
        with path.open("rb") as old:
            if old.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC:
                raise InputError(f"{path}: this is a database; give --out another name")
        mode = path.stat().st_mode & 0o777
    try:
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, mode=PRIVATE_MODE if private else mode, durable=durable) as draft:
            text = io.TextIOWrapper(draft, encoding="utf-8", newline="")
            yield text
            text.detach()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def write_page(path: Path, page: str, *, private: bool = False) -> None:
    with text_file(path, private=private) as file:
        file.write(page)


def write_bundles(out: Path, bundles: Iterable[str]) -> list[Path]:
    """Write the first to `out`, and the others beside it. Those left from a longer export are removed."""
    paths = []
    for number, bundle in enumerate(bundles, 1):
        paths.append(_numbered(out, number))
        with text_file(paths[-1], durable=True) as file:
            file.write(bundle)
    for path in takewhile(_is_bundle, (_numbered(out, number) for number in count(len(paths) + 1))):
        path.unlink()
    return paths


def _numbered(out: Path, number: int) -> Path:
    return out.with_stem(f"{out.stem}.part{number}") if number > 1 else out


def _is_bundle(path: Path) -> bool:
    return path.is_file() and b'"urn:laughline:' in path.read_bytes()


def page_of(cohort: Path, device: str) -> Path:
    """Return where a device's report goes. The hash keeps apart names that a file system would not."""
    tag = hashlib.sha256(device.encode()).hexdigest()[:8]
    return cohort.with_name(f"{cohort.stem}-devices") / f"{re.sub(r'[^A-Za-z0-9_-]', '_', device)}-{tag}.html"


def write_cohort(
    out: Path, rows: list[Overview], request: Request, *, links: bool, unknown_refused: int = 0
) -> None:
    def link(device: str) -> str:
        return quote(page_of(out, device).relative_to(out.parent).as_posix())

    write_page(out, cohort_page(rows, request, link=link if links else None, unknown_refused=unknown_refused))
    if links:  # a device that has since been named leaves a page that no withdrawal would reach
        pages = set(page_of(out, "").parent.glob(f"*-{'[0-9a-f]' * 8}.html"))
        for stale in pages - {page_of(out, row.name) for row in rows}:
            stale.unlink()


def write_device_page(cohort: Path, findings_of: Callable[[str], Findings], name: str) -> None:
    write_page(page_of(cohort, name), patient_page(findings_of(name), cohort_link=f"../{quote(cohort.name)}"))
