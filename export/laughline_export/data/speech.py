"""What training needs of a reading or a stretch of talk, from the device's own code."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from laughline.audio import SAMPLE_RATE
from laughline.audio.files import stream_file
from laughline.data.sounds import SPEECH
from laughline.screening.inputs import FrontEnd, measure_inputs
from laughline.screening.screener import Screener
from laughline.screening.speech import INPUT_NAMES, observe
from laughline_export.data.background import background_of
from laughline_export.data.cohort import Example, ModelInputs

_BACKGROUND_SAMPLES = 60 * SAMPLE_RATE


@dataclass(frozen=True)
class SpeechReader:
    """Measures speech. It makes no augmented copies: the measures hold across rooms and microphones."""

    names: tuple[str, ...] = tuple(INPUT_NAMES)

    @property
    def inputs(self) -> ModelInputs:
        return ModelInputs(
            "speech", "recording", msgspec.to_builtins(FrontEnd(SPEECH.front_end)), list(self.names)
        )

    def __call__(self, path: Path) -> list[Example]:
        chunks, opening, length = stream_file(path), [], 0
        while length < _BACKGROUND_SAMPLES and (chunk := next(chunks, None)) is not None:
            opening.append(chunk)
            length += len(chunk)
        heard = observe(chain(opening, chunks), Screener())
        example = self.stored(heard.measures, {})
        if problem := heard.problem or example.problem:
            return [replace(example, problem=problem)]
        return [replace(example, nuisances={"background": background_of(np.concatenate(opening))})]

    def stored(self, measures: Mapping[str, float | None], features: Mapping[str, list[float]]) -> Example:
        inputs = np.asarray(measure_inputs(measures, self.names), np.float64)
        return Example(inputs, None if np.isfinite(inputs).all() else "unfamiliar", measures=measures)
