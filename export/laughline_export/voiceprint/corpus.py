"""Speech, laughs and rooms, from a data folder with laughs/, bursts/, rooms/, home/ and italian/."""

import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal

import numpy as np

from laughline.audio import Samples
from laughline.audio.files import read_file
from laughline.spreadsheets.reading import read_table

Split = Literal["train", "calibration", "test"]
VoiceSound = Literal["speech", "laugh"]
_CALIBRATION_ONE_IN = 6
_TEST_ONE_IN = 3  # of the large speech corpora: trials grow with the square of the people
_SPEECH_CORPORA = ("librispeech", "speechocean762")  # those in which a group is one person
TELEVISION_SETS, RADIO_SETS = ("urdu-talk-shows", "open-mic"), ("gtzan-music-speech",)
ELDERS, BURSTS = "italian", "emogator"
# In training, a voice at another speed has another throat and pitch, and counts as another person.
SPEECH_SPEEDS, BURST_SPEEDS = (0.84, 0.92, 1, 1.09, 1.19), (0.87, 1, 1.15)
CREDITS = (
    "LibriSpeech: Panayotov et al. 2015 (CC BY 4.0)",
    "speechocean762: Zhang et al. 2021, SpeechOcean and Xiaomi (free for any use)",
    "EmoGator: Fred W. Buhl 2023 (Apache-2.0)",
    "Conner's Impulse Response Library, Copyright (c) 2022 Conner (MIT)",
    "For thresholds and tests, Italian Parkinson's Voice and Speech: Dimauro and Girardi (CC BY 4.0)",
    "For thresholds, the laughs of ESC-50, Freesound, Wikimedia Commons, Berklee, OpenClonk and Stendhal: "
    "the laugh detector's card credits each",
)


@dataclass
class Speaker:
    corpus: str
    sounds: list[Samples] = field(default_factory=list)  # speech, or else amusement
    other_sounds: list[Samples] = field(default_factory=list)  # wordless, and not laughs


def read_speakers(data: Path, split: Split, *, only: VoiceSound | None = None) -> list[Speaker]:
    """Return the people of one split. Nobody is in two."""
    paths = defaultdict(list)
    for corpus, person, path, is_wanted in sorted(_recordings(data)[split]):
        kind = "laugh" if corpus == BURSTS else "speech"
        if only and not (is_wanted and kind == only):
            continue
        if is_wanted or split == "train":
            paths[corpus, person].append((path, is_wanted))
    speakers = []
    for corpus, people in groupby(paths, key=lambda key: key[0]):
        chosen = list(people)
        if split == "test" and corpus in _SPEECH_CORPORA:
            chosen = chosen[::_TEST_ONE_IN]
        for key in chosen:
            speakers.append(speaker := Speaker(corpus))
            for path, is_wanted in paths[key]:
                (speaker.sounds if is_wanted else speaker.other_sounds).append(read_file(path))
    return speakers


def read_rooms(data: Path, split: Literal["train", "test"]) -> list[Samples]:
    return [read_file(data / "rooms" / path) for path, its in _rows(data / "rooms", "split") if its == split]


def read_programmes(data: Path, datasets: tuple[str, ...] = TELEVISION_SETS) -> list[Samples]:
    """Return each dataset's broadcasts: by default, talk shows and comedy. They are for tests alone."""
    folder = data / "home"
    rows = _rows(folder, "dataset")
    return [
        np.concatenate([read_file(folder / path) for path, its in rows if its == name]) for name in datasets
    ]


def read_other_laughs(data: Path, split: Literal["train", "test"]) -> list[Samples]:
    """Return single people's laughs from collections that neither the network nor its backend learns from."""
    rows = _rows(data / "laughs", "split", "label")
    return [read_file(data / "laughs" / path) for path, *its in rows if its == [split, "laugh"]]


def elder_split(person: str) -> Split:
    """Assign a split to one of the older people, who come with none. The network learns from none of them."""
    return "test" if zlib.crc32(person.encode()) % 2 else "calibration"


def _recordings(data: Path) -> dict[str, list[tuple[str, str, Path, bool]]]:
    splits = defaultdict(list)
    for path, split, group, corpus in _rows(data / "laughs", "split", "group", "dataset"):
        if corpus in _SPEECH_CORPORA:
            splits[_split(split, group)].append((corpus, group, data / "laughs" / path, True))
    for path, split, group, emotion in _rows(data / "bursts", "split", "group", "emotion"):
        splits[_split(split, group)].append((BURSTS, group, data / "bursts" / path, emotion == "amusement"))
    for path, person, task in _rows(data / ELDERS, "subject", "task"):
        if task in ("reading", "phrases"):
            splits[elder_split(person)].append((ELDERS, person, data / ELDERS / path, True))
    return splits


def _split(published: str, group: str) -> str:
    is_held_out = published == "train" and zlib.crc32(group.encode()) % _CALIBRATION_ONE_IN == 0
    return "calibration" if is_held_out else published


def _rows(folder: Path, *columns: str) -> list[tuple[str, ...]]:
    table = read_table(folder / "manifest.csv", ("path", *columns))
    return list(zip(*map(table.text, ("path", *columns)), strict=True))
