"""Audacity label tracks, which mark the laughs in a recording."""

import re
import unicodedata
from pathlib import Path

from laughline.data.errors import InputError

Region = tuple[float, float]  # seconds

_NUMBER = r"(\d+(?:[.,]\d*)?(?:e[-+]?\d+)?)"
_LABEL = re.compile(rf"{_NUMBER}\s+{_NUMBER}(?:\s+(.*))?", re.IGNORECASE)
_LAUGH = re.compile(r"laugh|giggl|chuckl|\brisa|carcajada|^(l|no)? ?\d*$")
_NOT_THEIRS = re.compile(
    r"\b(no(?! \d)|not|non|others?|crowd|audience|video|tv|experimenter|interviewer)(\b|laugh)|laugh track"
)


def track_of(recording: Path) -> Path | None:
    """Return the label track beside a recording: its name, ending in .txt."""
    paths = (recording.with_suffix(suffix) for suffix in (".txt", ".TXT", recording.suffix + ".txt"))
    return next(filter(Path.is_file, paths), None)


def read_track(path: Path) -> list[Region]:
    """Return the regions, in order, that are named as laughs, only numbered, or not named at all."""
    try:
        text = unicodedata.normalize("NFKC", path.read_text(encoding="utf-8-sig")).replace('"', "")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; export the labels from Audacity again") from error
    regions, others = set(), set()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("\\"):  # the frequencies of the label above
            continue
        if not (label := _LABEL.fullmatch(line)):
            raise InputError(f"{path}, line {number}: not an Audacity label (start, end and name, with tabs)")
        start, end = (float(time.replace(",", ".")) for time in label.group(1, 2))
        if not _names_their_laugh(name := label[3] or ""):
            others.add(name)
        elif end <= start:
            raise InputError(f"{path}, line {number}: a laugh's label must be a region, from start to end")
        else:
            regions.add((start, end))
    if others and not regions:
        raise InputError(f"{path}: no region is named `laugh` or left unnamed (found {min(others)!r})")
    return sorted(regions)


def _names_their_laugh(name: str) -> bool:
    """Whether a label marks the subject's own laugh.

    `laugh_crowd` and `laughCrowd2` are read as words. The `no` of `laugh no. 2` denies nothing.
    """
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
    return bool(_LAUGH.search(words)) and not _NOT_THEIRS.search(words)
