"""Measures a manifest's recordings, in parallel, and remembers the results."""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar

import joblib
import numpy as np
import platformdirs

import laughline
from laughline.data.errors import InputError
from laughline.data.scores import CutoffScope
from laughline.data.speech import KIOSK_TEXT
from laughline.data.wording import count
from laughline.models.card import CARD_FILE
from laughline.models.registry import SHIPPED
from laughline.spreadsheets.reading import name_rows
from laughline_export.data.cohort import Cohort, Example, ModelInputs, fingerprint, in_rows, require_people
from laughline_export.data.manifest import ListedRecording, Manifest
from laughline_export.parallel import in_parallel

T = TypeVar("T")

NO_LAUGH = "no_laugh"  # the problem of a long recording in which none was found
_FEATURE_CODE = (
    "data/vowel_inputs.py",
    "audio/*.py",
    "detect/*.py",
    "features/**/*.py",
    "features/echo.json",
    "data/problems.py",
    "screening/*.py",
    "pipeline.py",
)


class SoundReader(Protocol):
    """Turns a recording into examples of one kind of sound, with the device's own code."""

    @property
    def inputs(self) -> ModelInputs: ...

    def __call__(self, path: Path) -> list[Example]: ...

    def stored(self, measures: Mapping[str, float | None], features: Mapping[str, list[float]]) -> Example:
        """Return the example in what a device kept of a study member's sound."""


def read_examples(manifest: Manifest, reader: SoundReader) -> Cohort:
    """Return every sound, those that a device would refuse included."""
    distinct = _distinct(manifest.recordings)
    found = zip(distinct, extract(replace(manifest, recordings=distinct), reader), strict=True)
    rows = [(each, example) for each, examples in found for example in examples]
    # A copy in another container has another hash, but the very same inputs.
    manifest.refuse_shared_audio((each, sound.inputs.tobytes()) for each, sound in rows if not sound.problem)
    rows = [(replace(each, fingerprint=fingerprint(each.identity[0])), sound) for each, sound in rows]
    notes, first = list(manifest.notes), distinct[0]
    if repeats := {each.row for each in manifest.recordings} - {each.row for each in distinct}:
        notes.append(f"A recording listed twice counts once, which leaves out {name_rows(repeats)}.")
    if empty := [each.row for each, example in rows if example.problem == NO_LAUGH]:
        notes.append(
            f"No laugh was found in the long recordings of {name_rows(empty)}, which are left out. "
            "Mark their laughs in a label track, or pass --recordings cut if each file is one laugh."
        )
    scope = CutoffScope(first.language or "", first.task, first.text_read) if first.task else None
    if scope and not scope.language:
        notes.append(
            "No language was stated, so a cut-off from this applies only to speech with none stated. "
            "A kiosk states one: give --language, or a `language` column."
        )
    if scope and scope.task == "reading" and not scope.text:
        notes.append(
            "No text was named, so a cut-off from this applies only to readings with none named. "
            f"Give --text, or a `text` column; the kiosk's story is `{KIOSK_TEXT}`."
        )
    return Cohort(reader.inputs, rows, manifest.path.name, manifest.origin, notes, first.elicitation, scope)


def _distinct(recordings: list[ListedRecording]) -> list[ListedRecording]:
    """Return each recording once, though a row was pasted twice or a file was copied."""
    backwards = {
        each.identity: each for each in reversed(recordings)
    }  # the first of its kind overwrites last
    return list(reversed(backwards.values()))


def read_cohort(manifest: Manifest, reader: SoundReader, *, minimum: bool = True) -> Cohort:
    """Return the sounds that a device would score. With `minimum`, refuse a cohort too small to train on."""
    if minimum:
        require_people(manifest.path, manifest.recordings)
    return scorable(read_examples(manifest, reader), minimum=minimum)


def scorable(cohort: Cohort, *, minimum: bool = True) -> Cohort:
    """Return the sounds that a device would score, with notes on the rest."""
    kept, notes = [row for row in cohort.rows if not row[1].problem], list(cohort.notes)
    for problem in sorted({example.problem or "" for _, example in cohort.rows} - {"", NO_LAUGH}):
        refused = [person for person, example in cohort.rows if example.problem == problem]
        sounds, reason = count(len(refused), cohort.inputs.noun), problem.replace("_", " ")
        notes.append(f"Left out {sounds} that a device would refuse ({reason}){in_rows(refused, ': {}')}.")
    if minimum:
        require_people(cohort.source, [person for person, _ in kept], notes)
    elif not kept:
        raise InputError(" ".join([f"{cohort.source}: no recording can be used.", *notes]))
    return replace(cohort, rows=kept, notes=notes)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("laughline") / "features"


def extract(manifest: Manifest, reader: Callable[[Path], T]) -> list[T]:
    """Return `reader(path)` for each recording. An InputError is reported with its rows."""
    outcomes: list[Any] = attempt(manifest, reader)
    pairs = zip(manifest.recordings, outcomes, strict=True)
    if faults := {each.row: outcome for each, outcome in pairs if isinstance(outcome, InputError)}:
        raise InputError(f"{manifest.path}, {name_rows(faults)}: {faults[min(faults)]}")
    return outcomes


def attempt(manifest: Manifest, reader: Callable[[Path], T]) -> list[T | InputError]:
    """Return `reader(path)` for each recording, or else its error.

    A result is reused while the file, its label track, the reader and the feature code are unchanged.
    """
    folder = cache_folder()
    _make_private(folder)
    run = joblib.Memory(folder, verbose=0).cache(_run, ignore=["reader", "path"])
    recipe = joblib.hash([reader, _code_digest()])
    calls = [
        (folder, run, (recipe, each.identity), reader, each.path.absolute()) for each in manifest.recordings
    ]
    return in_parallel(_attempt, calls, "recordings")


def generator_of(path: Path, seed: int) -> np.random.Generator:
    """Return random numbers that follow a file's content, for a reader that augments it."""
    with path.open("rb") as file:
        return np.random.default_rng([seed, int.from_bytes(hashlib.file_digest(file, "sha256").digest()[:8])])


def _make_private(folder: Path) -> None:
    """Make a folder that only its owner can read, since features can identify a voice."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)


def _attempt(folder: Path, run: Callable[..., Any], *arguments: Any) -> Any:
    _make_private(folder)  # a Dask worker may have a disk of its own
    try:
        return run(*arguments)
    except InputError as error:
        return error


def _run(key: Hashable, reader: Callable[[Path], T], path: Path) -> T:
    return reader(path)


@cache
def _code_digest() -> str:
    files = [file for pattern in _FEATURE_CODE for file in Path(laughline.__file__).parent.glob(pattern)]
    here = Path(__file__).parent
    files += [*here.glob("*.py"), here.parent / "augment.py", SHIPPED / "detector" / CARD_FILE]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()
