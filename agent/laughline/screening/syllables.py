"""A take of repeated syllables, which is measured and gets no score."""

from pathlib import Path

from laughline.audio import Samples
from laughline.data.scores import Observation
from laughline.data.syllables import MAX_SYLLABLES_S
from laughline.features.syllables import measure_syllables


def observe(samples: Samples) -> Observation:
    result = measure_syllables(samples)
    return Observation(kind="syllables", measures=result.measures, problem=result.problem)


def observe_file(path: Path) -> Observation:
    from laughline.audio.files import read_file  # a guided check needs no decoder

    return observe(read_file(path, max_seconds=MAX_SYLLABLES_S))
