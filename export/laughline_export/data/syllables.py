"""A take of repeated syllables, from the device's own code. No model reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from laughline.screening.syllables import observe_file
from laughline_export.data.cohort import Example, ModelInputs


@dataclass(frozen=True)
class SyllableReader:
    @property
    def inputs(self) -> ModelInputs:
        return ModelInputs("syllables", "take", {}, [])

    def __call__(self, path: Path) -> list[Example]:
        heard = observe_file(path)
        return [Example(np.empty(0), heard.problem, measures=heard.measures)]

    def stored(self, measures: Mapping[str, float | None], features: Mapping[str, list[float]]) -> Example:
        return Example(np.empty(0), measures=measures)
