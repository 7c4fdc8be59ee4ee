"""Real people whom the voice model never heard, and made-up prints for tests that need no sound."""

import csv
from functools import cache

import numpy as np

from laughline.audio.files import read_file
from laughline.data.voices import Voice
from laughline.device.store import voices
from laughline.pipeline import Pipeline
from laughline_export.voiceprint.corpus import elder_split
from tests.support.environment import shared_folder


def _rows(folder):
    with (shared_folder() / "data" / folder / "manifest.csv").open() as file:
        return list(csv.DictReader(file))


@cache
def elders(*, everyone=False):
    """Return the paths of each older person's reading and phrases: by default, only the healthy men's."""
    people = {}
    for row in _rows("italian"):
        if elder_split(row["subject"]) == "test" and (
            everyone or (row["label"], row["sex"]) == ("control", "M")
        ):
            people.setdefault(row["subject"], {})[row["task"]] = (
                shared_folder() / "data/italian" / row["path"]
            )
    return [
        (each["reading"], each["phrases"]) for each in people.values() if {"reading", "phrases"} <= {*each}
    ]


sound = cache(read_file)


def voice_of(*sounds):
    enroller = Pipeline(None).enroller()
    for samples in sounds:
        enroller.push(samples)
        enroller.flush()
    return enroller.voice()


def made_up(seed=0, *, model="voice-1", laugh=True):
    vector = np.random.default_rng(seed).standard_normal(192)  # as long as the shipped model's
    vector = tuple((vector / np.linalg.norm(vector)).tolist())
    return Voice(
        model=model, speech=vector, laugh=vector[::-1] * laugh, speech_threshold=0.5, laugh_threshold=0.3
    )


def enrol(state, name, voice, everyday_speech=None):
    return voices.enrol(state, name, voice, everyday_speech=everyday_speech, now=1_773_000_000)
