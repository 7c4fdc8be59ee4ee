"""What training and the study need of each laugh, from the device's own code."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.errors import InputError
from laughline.detect.measures import LaughMeasures
from laughline.detect.trim import trim
from laughline.features.cepstra import CepstralMoments, cepstra
from laughline.features.moments import RunningMoments
from laughline.features.pitch import pitch_track
from laughline.features.settings import BANKS, CepstralSettings
from laughline.features.spectra import BIN_HZ, power_spectra
from laughline.screening.laugh import find_problem
from laughline_export.augment import channel_gain, elsewhere
from laughline_export.data import Floats
from laughline_export.data.background import background_of
from laughline_export.data.clips import MIN_CLIP_SAMPLES, LaughClip, Recordings, clips_of
from laughline_export.data.cohort import Example, ModelInputs, fingerprint
from laughline_export.data.extraction import NO_LAUGH, generator_of

PITCH_NAMES = ["mean", "sd", "skewness", "kurtosis", "minimum", "median", "maximum", "voiced_share"]
_ECHO_PADDING = (SAMPLE_RATE // 5, SAMPLE_RATE // 2)
_UNBOUNDED = 1e6


@dataclass(frozen=True)
class LaughReader:
    settings: CepstralSettings = field(default_factory=CepstralSettings)
    copies: int = 0
    seed: int = 0
    recordings: Recordings = "auto"
    detector: Path | None = None  # the folder of the one that searches long recordings
    studied: tuple[CepstralSettings, ...] = ()  # kept as `features`, with `pitch`

    @property
    def inputs(self) -> ModelInputs:
        # Only the means and SDs bound the domain: the other moments' long tails would hide a foreign sound.
        names = self.settings.names
        leeway = np.where(np.arange(len(names)) < 2 * self.settings.coefficients, 1, _UNBOUNDED)
        return ModelInputs("laugh", "laugh", msgspec.to_builtins(self.settings), names, leeway)

    def __call__(self, path: Path) -> list[Example]:
        rng = generator_of(path, self.seed)
        found = [self._example(clip, rng) for clip in clips_of(path, self.recordings, self.detector)]
        return found or [Example(np.empty(0), NO_LAUGH)]

    def stored(self, measures: Mapping[str, float | None], features: Mapping[str, list[float]]) -> Example:
        known: dict[str, Any] = {each.name: measures.get(each.name) or 0.0 for each in fields(LaughMeasures)}
        problem = find_problem(LaughMeasures(**known))
        return replace(
            self.without_audio(features, known["pitch_hz"], known["voiced_share"]), problem=problem
        )

    def without_audio(
        self, banks: Mapping[Any, list[float]], pitch_hz: float, voiced_share: float
    ) -> Example:
        """Return the example in stored features. Its copies have other microphones, but no rooms."""
        if self.settings != CepstralSettings(self.settings.bank):
            raise InputError("devices keep features with other settings, and no audio to compute these")
        features: dict[Hashable, Floats] = {
            CepstralSettings(b): np.array(banks[b]) for b in BANKS if b in banks
        }
        if len(inputs := features.get(self.settings, np.empty(0))) != len(self.settings.names):
            return Example(np.empty(0), "unfamiliar")
        rng = np.random.default_rng([self.seed, int(fingerprint(banks), 16)])
        copies = np.tile(inputs, (self.copies, 1))
        for copy in copies:
            copy[: self.settings.coefficients] += _channel_shift(self.settings, rng)
        features["pitch"] = np.array([pitch_hz, voiced_share])
        return Example(inputs, copies=list(copies), features=features)

    def _example(self, clip: LaughClip, rng: np.random.Generator) -> Example:
        if clip.problem:
            return Example(np.empty(0), clip.problem, measures=clip.measures)
        features = _moments(clip.laugh, self.settings, *self.studied)
        copies = (_moments(_heard_elsewhere(clip.laugh, rng), self.settings) for _ in range(self.copies))
        return Example(
            features[self.settings],
            copies=[copy[self.settings] for copy in copies],
            nuisances={"background": background_of(clip.surroundings)},
            features=features | {"pitch": pitch_statistics(clip.laugh)} if self.studied else {},
            measures=clip.measures,
        )


def pitch_statistics(samples: Samples) -> Floats:
    """Return PITCH_NAMES, in Hz. They are all 0 for a laugh with no voice."""
    track = pitch_track(samples)
    voiced = track[np.isfinite(track)]
    if not len(voiced):
        return np.zeros(len(PITCH_NAMES))
    moments = RunningMoments(1)
    moments.add(voiced[:, None])
    return np.array([*moments.result().ravel(), *np.quantile(voiced, [0, 0.5, 1]), len(voiced) / len(track)])


def _moments(samples: Samples, *settings: CepstralSettings) -> dict[Hashable, Floats]:
    """Return the cepstral features at each of some settings, which must share one framing."""
    spectra = power_spectra(samples, settings[0].framing)
    found: dict[Hashable, Floats] = {}
    for each in settings:
        moments = CepstralMoments(each)
        moments.add(spectra)
        found[each] = moments.result()
    return found


def _heard_elsewhere(laugh: Samples, rng: np.random.Generator) -> Samples:
    """Return the laugh in another room, trimmed again as a device there would trim it."""
    heard = elsewhere(np.pad(laugh, _ECHO_PADDING), rng)
    kept = heard[trim(heard)[0]]
    return kept if len(kept) >= MIN_CLIP_SAMPLES else heard[_ECHO_PADDING[0] : -_ECHO_PADDING[1]]


def _channel_shift(settings: CepstralSettings, rng: np.random.Generator) -> Floats:
    """Return what a random microphone and gain add to the coefficients' means. They change nothing else."""
    power = channel_gain(BIN_HZ.astype(np.float32), rng) ** 2
    heard, flat = cepstra(np.stack([power, np.ones_like(power)]), settings)
    return np.asarray(heard - flat)
