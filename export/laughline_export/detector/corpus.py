"""Labelled sounds: a corpus with a manifest, VocalSound, ESC-50, or plain folders."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from tqdm import tqdm

from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import read_file
from laughline.data.errors import InputError
from laughline.spreadsheets.reading import read_table

# fmt: off
Role = Literal[
    "laugh", "crowd", "speech", "cough", "cry", "distress", "exclamation", "ambiguous", "call", "music",
    "other", "room",
]
_LABELS: dict[Role, tuple[str, ...]] = {
    "laugh": ("laugh", "laughs", "laughter", "laughing", "child_laugh", "amusement"),
    "crowd": ("crowd", "crowd_laugh", "crowd_laughs", "audience", "laugh_track"),
    "speech": ("speech", "acted_speech", "talk", "television", "tv", "radio"),
    "cough": ("cough", "coughs", "coughing", "throat_clearing", "throatclearing",
              "sneeze", "sneezing", "sniff"),
    "cry": ("cry", "crying", "crying_baby"),
    # Wordless bursts, by the emotion that was asked for. The `ambiguous` ones often hold a laugh.
    "distress": ("sadness", "distress", "fear", "pain", "anger", "disgust", "sob", "sobbing"),
    "exclamation": ("exclamation", "sigh", "adoration", "awe", "confusion", "contentment", "desire",
                    "disappointment", "guilt", "interest", "negative_surprise", "neutral", "realization",
                    "relief", "romantic_love", "serenity", "shame", "sympathy"),
    "ambiguous": ("elation", "triumph", "positive_surprise", "pride", "embarrassment", "ecstasy", "contempt"),
    # Other sounds from a throat, which are more like a laugh than any machine is.
    "call": ("scream", "singing", "breathing", "snoring", "drinking_sipping", "burp", "animal",
             "cat", "cow", "crow", "dog", "frog", "hen", "pig", "rooster", "sheep", "chirping_birds"),
    "music": ("music",),
    "room": ("impulse_response", "impulse_responses"),
}
# fmt: on
_ROLES = {label: role for role, labels in _LABELS.items() for label in labels}
_AUDIO_SUFFIXES = {".wav", ".flac", ".mp3", ".m4a", ".ogg", ".oga", ".opus"}
_VOCALSOUND_NAME = re.compile(
    r"([fmo]\d{4})_\d+_(laughter|cough|sigh|sneeze|sniff|throatclearing)", re.IGNORECASE
)
_MAX_CLIP_S = 3600
_HELD_OUT_ONE_IN = 6
_EMOGATOR_CREDIT = "EmoGator: Buhl 2023 (Apache-2.0)"


@dataclass(frozen=True)
class Source:
    path: Path
    label: str
    group: str  # the person or recording; a group is never split
    credit: str

    @property
    def role(self) -> Role:
        return _ROLES.get(re.sub(r"[\s-]+", "_", self.label.strip().lower()), "other")

    @property
    def is_amusement(self) -> bool:
        """Whether it counts as a laugh only because someone was asked to sound amused."""
        return self.label.strip().lower() == "amusement"

    @property
    def is_held_out(self) -> bool:
        """Whether the two networks never learn from it.

        This rests on the group alone, so more data moves nothing.
        """
        return zlib.crc32(self.group.encode()) % _HELD_OUT_ONE_IN == 0


@dataclass(frozen=True)
class CorpusClip:
    source: Source
    stored: NDArray[np.float16]  # half the memory, and still 66 dB of precision at any level

    @property
    def samples(self) -> Samples:
        return self.stored.astype(np.float32)

    @property
    def seconds(self) -> float:
        return len(self.stored) / SAMPLE_RATE


def find_sources(folder: Path, split: str = "train") -> list[Source]:
    """List a folder's sounds, in whichever of the four layouts it has."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    if (folder / "manifest.csv").exists():
        sources = _from_manifest(folder, split)
    elif (folder / "meta/esc50.csv").exists():
        sources = _from_esc50(folder)
    else:
        sources = _from_names(folder)
    if not sources:
        raise InputError(f"{folder}: no {split} audio was found in it")
    return sources


def load_clips(sources: Sequence[Source]) -> list[CorpusClip]:
    decoded = Parallel(-1, prefer="threads", return_as="generator")(
        delayed(_load)(source) for source in sources
    )
    return list(tqdm(decoded, "Reading", len(sources), unit="file", disable=None))


def _load(source: Source) -> CorpusClip:
    return CorpusClip(source, read_file(source.path, max_seconds=_MAX_CLIP_S).astype(np.float16))


def _from_manifest(folder: Path, split: str) -> list[Source]:
    aliases = {"licence": ["license"], "label": ["emotion"]}
    table = read_table(folder / "manifest.csv", ("path", "label", "group"), aliases)
    splits = table.choices("split", {"train": "train", "test": "test"}, optional=True)
    credits = [
        f"{dataset or folder.name}: {author or 'author not stated'} ({licence or 'terms not stated'})"
        for dataset, author, licence in zip(
            *(table.text(column, optional=True) for column in ("dataset", "credit", "licence")), strict=True
        )
    ]
    rows = zip(table.text("path"), table.text("label"), table.text("group"), credits, splits, strict=True)
    return [
        Source(
            folder / path.replace("\\", "/"),
            label,
            group,
            _EMOGATOR_CREDIT if "emogator" in group else credit,
        )
        for path, label, group, credit, its_split in rows
        if (its_split or "train") == split
    ]


def _from_esc50(folder: Path) -> list[Source]:
    credit = "ESC-50: Piczak 2015 (CC BY-NC 3.0)"
    columns = ("filename", "category", "src_file")
    table = read_table(folder / "meta/esc50.csv", columns)
    return [
        Source(folder / "audio" / name, category, f"freesound-{recording}", credit)
        for name, category, recording in zip(*map(table.text, columns), strict=True)
    ]


def _from_names(folder: Path) -> list[Source]:
    """List a folder's sounds, each labelled by its VocalSound name, or else by its first subfolder."""
    sources: dict[object, Source] = {}
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.suffix.lower() not in _AUDIO_SUFFIXES or any(part.startswith(".") for part in parts):
            continue
        if named := _VOCALSOUND_NAME.fullmatch(path.stem):
            credit = "VocalSound: Gong, Yu and Glass 2022 (CC BY-SA 4.0)"
            source = Source(path, named[2], f"vocalsound-{named[1].lower()}", credit)
            sources.setdefault(path.stem.lower(), source)  # it is published at two rates
        else:
            label = parts[0] if len(parts) > 1 else folder.resolve().name
            sources[path] = Source(path, label, "/".join(parts[:2]), "The site's own recordings")
    return list(sources.values())
