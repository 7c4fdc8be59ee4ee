"""Reads and checks the table that says whose recording each file is."""

import hashlib
import math
import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from laughline.data.errors import InputError
from laughline.data.patients import DIAGNOSIS_SPELLINGS, PARKINSONS, SEX_SPELLINGS
from laughline.data.sounds import SOUND_KINDS
from laughline.data.speech import TEXT_RULE, language_code, text_name
from laughline.models.card import Labels as Origin
from laughline.spreadsheets.reading import Table, name_rows, read_table
from laughline_export.data.cohort import LABEL_NAMES, Participant
from laughline_export.data.tracks import track_of

UNLABELLED = -1
LABELS = {word: int(diagnosis == PARKINSONS) for word, diagnosis in DIAGNOSIS_SPELLINGS.items()}
SEXES = SEX_SPELLINGS | {code: code for code in "012"}  # codes differ by study, and only the grouping matters
_UPDRS, _MOTOR = ("updrs", "mds-updrs"), ("iii", "3", "part iii", "part 3", "motor")
ALIASES = {
    "path": ["file", "filename", "file path", "audio"],
    "subject": [
        "subject id",
        "participant",
        "participant id",
        "patient id",
        "person",
        "pseudonym",
        "speaker",
    ],
    "label": ["diagnosis"],
    "sex": ["gender"],
    "age": ["age years"],
    "site": ["centre", "center", "clinic"],
    "date": ["visit date", "recording date", "date of recording"],
    "medication": ["state", "medication state", "med", "med state", "on off"],
    "language": ["lang", "language code"],
    "text": ["text name", "passage"],
    "updrs": [f"{scale} {end}" for scale in _UPDRS for end in ("", "score", "total", "total score")]
    + [f"total {scale}" for scale in _UPDRS],
    "motor_updrs": [
        f"{scale} {part} {end}" for scale in _UPDRS for part in _MOTOR for end in ("", "score", "total")
    ]
    + [f"motor {scale}" for scale in _UPDRS],
}
PERSON_COLUMNS = ("subject", "label", "sex", "age", "site", "updrs", "motor_updrs", "label_origin")
ORIGINS: dict[str, Origin] = {"real": "real", "stand-in": "stand_in", "simulated": "simulated"}
ELICITATIONS = {"posed": "posed", "spontaneous": "spontaneous"}
# A row's `task`: its kind of sound and, for speech, the task that a cut-off would belong to.
TASKS: dict[str, tuple[str, str | None]] = {
    **{word: (kind.name, None) for kind in SOUND_KINDS.values() for word in (kind.name, kind.plural)},
    "laughter": ("laugh", None),
    **dict.fromkeys(["vowel a", "sustained vowel"], ("vowel", None)),
    **dict.fromkeys(["reading", "read"], ("speech", "reading")),
    **dict.fromkeys(["talk", "monologue"], ("speech", "talk")),
    "phrases": ("phrases", None),
    **dict.fromkeys(["syllables", "syllables pa", "ddk", "pa-ta-ka", "pataka"], ("syllables", None)),
    "other": ("other", None),
}
MISSING_FILE = "names a missing file; paths start from the manifest's folder"
_MAX_AGE = 120


@dataclass(frozen=True, kw_only=True)
class ListedRecording(Participant):
    path: Path
    identity: tuple[str, ...]  # see `identity_of`
    sound: str | None = None
    task: str | None = None
    language: str | None = None
    text: str | None = None
    elicitation: str | None = None

    @property
    def text_read(self) -> str:
        """The name of its text, if one was stated. Talk has none."""
        return "" if self.task == "talk" else self.text or ""


@dataclass(frozen=True)
class Manifest:
    """Recordings by subject and path, so that the order of the rows changes no result."""

    table: Table  # for any further columns; its `rows` match each recording's `row`
    recordings: list[ListedRecording]
    origin: Origin = "real"
    notes: Sequence[str] = ()

    @property
    def path(self) -> Path:
        return self.table.path

    def of_sound(self, kind: str) -> Self:
        """Return the recordings of one kind of sound. Those with no task stated count as that kind."""
        chosen = [each for each in self.recordings if each.sound in (kind, None)]
        if kind == "speech" and not chosen:  # they are read aloud, but pause otherwise than a text
            chosen = [each for each in self.recordings if each.sound == "phrases"]
        if not chosen:
            raise InputError(f"{self.path}: no row's `task` is {kind}")
        return self._keeping(chosen, kind)

    def of_one(self, column: str, wanted: str | None, default: str | None = None) -> Self:
        """Return the recordings of one elicitation, task, language or text. If no row says, all are."""
        found = {getattr(each, column) for each in self.recordings} - {None}
        if found and (gaps := [each.row for each in self.recordings if getattr(each, column) is None]):
            raise InputError(f"{self.path}, {name_rows(gaps)}: `{column}` must say which, as other rows do")
        chosen: dict[str, Any] = {column: only_one(self.path, column, found, wanted) or default}
        kept = [each for each in self.recordings if getattr(each, column) in (None, chosen[column])]
        return self._keeping([replace(each, **chosen) for each in kept], chosen[column])

    def with_default_task(self, word: str) -> Self:
        """Return the manifest with this key of TASKS in each row that states no task."""
        sound, task = TASKS[word]
        filled = [each if each.sound else replace(each, sound=sound, task=task) for each in self.recordings]
        return replace(self, recordings=filled)

    def with_default_speech(self, language: str | None, text: str | None) -> Self:
        """Fill in the language of each row that states none, and likewise the text of each reading."""
        filled = []
        for each in self.recordings:
            default_text = text if each.sound in ("speech", None) else None
            filled.append(replace(each, language=each.language or language, text=each.text or default_text))
        return replace(self, recordings=filled)

    def _keeping(self, kept: list[ListedRecording], what: str) -> Self:
        lost = {each.subject for each in self.recordings} - {each.subject for each in kept}
        note = f"{len(lost)} of the people in {self.path.name} have no recording marked `{what}`."
        return replace(self, recordings=kept, notes=[*self.notes, note] if lost else self.notes)

    def tasks(self) -> list[tuple[Participant, str]]:
        """Return each recording's person and kind of sound, which every row must then state."""
        if gaps := [each.row for each in self.recordings if each.sound is None]:
            raise InputError(f"{self.path}, {name_rows(gaps)}: `task` must say laugh, vowel or speech")
        return [(each, str(each.sound)) for each in self.recordings]

    def refuse_shared_audio(self, identities: Iterable[tuple[ListedRecording, Hashable]]) -> None:
        """Refuse recordings of two subjects that have one identity, such as a hash of their audio."""
        alike = defaultdict(list)
        for recording, identity in identities:
            alike[identity].append(recording)
        for group in alike.values():
            if len(subjects := sorted({recording.subject for recording in group})) > 1:
                raise InputError(
                    f"{self.path}, {name_rows(recording.row for recording in group)}: "
                    f"the same audio is listed under both {subjects[0]} and {subjects[1]}"
                )


def read_manifest(
    path: Path,
    origin: Origin = "real",
    *,
    required: Sequence[str] = ("path", "subject", "label"),
    more: Sequence[str] = (),
    allow_missing: bool = False,
) -> Manifest:
    """Read and check a manifest. The caller reads the `more` columns.

    A subject or a label may be left out unless it is `required`.
    """
    table = read_table(path, required, ALIASES)
    written = table.text("language", optional=True)
    languages = list(map(language_code, written))
    faults = [bool(text and not code) for text, code in zip(written, languages, strict=True)]
    table.refuse("language", written, faults, "must be a two-letter code, such as en or it")
    columns = zip(
        read_persons(table, required),
        _files(table, allow_missing),
        [task or (None, None) for task in table.choices("task", TASKS, optional=True)],
        languages,
        _texts(table),
        table.choices("elicitation", ELICITATIONS, optional=True),
        strict=True,
    )
    recordings = [
        ListedRecording(
            **vars(who),
            path=file,
            identity=identity_of(file),
            sound=sound,
            task=task,
            language=language,
            text=text or ("phrases" if sound == "phrases" else None),
            elicitation=how,
        )
        for who, file, (sound, task), language, text, how in columns
    ]
    recordings.sort(key=lambda each: (each.subject.casefold(), each.path))
    notes = table.unused([*PERSON_COLUMNS, "path", "task", "language", "text", "elicitation", *more])
    manifest = Manifest(table, recordings, weakest_origin(table, origin), notes)
    if "subject" in required:
        manifest.refuse_shared_audio((each, each.identity[0]) for each in recordings if each.identity)
    return manifest


def _texts(table: Table) -> list[str | None]:
    written = table.text("text", optional=True)
    names = list(map(text_name, written))
    faults = [bool(cell and not name) for cell, name in zip(written, names, strict=True)]
    table.refuse("text", written, faults, TEXT_RULE)
    return names


def identity_of(path: Path) -> tuple[str, ...]:
    """Return the hashes of a recording, and of its label track if it has one. A missing file has none."""
    if not os.path.isfile(path):  # noqa: PTH113
        return ()
    return tuple(_digest(each) for each in (path, track_of(path)) if each)


def read_persons(table: Table, required: Sequence[str] = ("subject", "label")) -> list[Participant]:
    """Return what each row says of its person. The UPDRS is the total, or else its motor part."""
    scale = "updrs" if "updrs" in table else "motor_updrs"
    ages, updrs = table.numbers("age", optional=True), table.numbers(scale, optional=True)
    table.refuse("age", ages.tolist(), (ages < 0) | (ages > _MAX_AGE), "must be in years")
    table.refuse(scale, updrs.tolist(), updrs < 0, "cannot be negative")
    subjects = one_spelling(table.text("subject", optional="subject" not in required))
    stated = table.choices("label", LABELS, optional="label" not in required)
    labels = [UNLABELLED if label is None else label for label in stated]
    columns = zip(
        subjects,
        labels,
        table.choices("sex", SEXES, optional=True),
        [None if math.isnan(age) else age for age in ages.tolist()],
        [site or None for site in one_spelling(table.text("site", optional=True))],
        [None if math.isnan(score) else score for score in updrs.tolist()],
        table.rows,
        strict=True,
    )
    persons = [Participant(*values) for values in columns]
    _refuse_two_labels(table.path, persons)
    return persons


def weakest_origin(table: Table, stated: Origin) -> Origin:
    """Return the least real of the stated origin and those in `label_origin`. It marks the whole cohort."""
    found = {stated, *table.choices("label_origin", ORIGINS, optional=True)}
    return [origin for origin in ORIGINS.values() if origin in found][-1]


def only_one(source: object, column: str, found: Collection[str], wanted: str | None) -> str | None:
    """Return the one value of a column to use, since two tasks, languages or texts are never pooled."""
    if wanted is None and len(found) > 1:
        raise InputError(f"{source}: holds {' and '.join(sorted(found))}; choose one kind with --{column}")
    if wanted is not None and found and wanted not in found:
        raise InputError(f"{source}: holds nothing whose {column} is {wanted}")
    return wanted or next(iter(found), None)


def one_spelling(names: Sequence[str]) -> list[str]:
    """Spell alike the names that differ only in case or spacing: `p01` is `P01`, and must share its fold."""
    names = [" ".join(unicodedata.normalize("NFKC", name).split()) for name in names]
    spelling = {name.casefold(): name for name in sorted(names, reverse=True)}
    return [spelling[name.casefold()] for name in names]


def _refuse_two_labels(path: Path, persons: Iterable[Participant]) -> None:
    found: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for person in persons:
        found[person.subject][person.label].append(person.row)
    for subject, by_label in found.items():
        if subject and by_label.keys() >= LABEL_NAMES.keys():
            raise InputError(
                f"{path}: subject {subject} is pd in {name_rows(by_label[1])} "
                f"and control in {name_rows(by_label[0])}; a person has one label"
            )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files(table: Table, allow_missing: bool) -> list[Path]:
    written = table.text("path")
    files = [_locate(table.path.parent, text) for text in written]
    if not allow_missing:
        table.refuse("path", written, [not os.path.isfile(file) for file in files], MISSING_FILE)  # noqa: PTH113
    return files


def _locate(folder: Path, written: str) -> Path:
    """Find a file whose path may have been typed on Windows, or its accents stored by macOS."""
    slashed = written.replace("\\", "/")
    spellings = [written, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)]
    paths = [folder / os.path.expanduser(spelling) for spelling in spellings]  # noqa: PTH111
    return next(filter(os.path.isfile, paths), paths[0])
