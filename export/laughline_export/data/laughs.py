"""What training and the study need of each laugh, from the device's own code."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from laughline.audio import Samples
from laughline.data.errors import InputError
from laughline.data.problems import QUIET_LEVEL_DB, laugh_setting
from laughline.data.wording import count
from laughline.detect.measures import LaughMeasures
from laughline.features.cepstra import CepstralMoments, cepstra
from laughline.features.moments import RunningMoments
from laughline.features.pitch import pitch_track
from laughline.features.settings import BANKS, CepstralSettings
from laughline.features.spectra import BIN_HZ, power_spectra
from laughline.screening.inputs import LAUGH_SOUND_NAMES
from laughline.screening.laugh import LaughInputs, describe, find_problem, read_study_features, room_copies
from laughline_export.augment import channel_gain
from laughline_export.data import Floats
from laughline_export.data.background import background_of
from laughline_export.data.clips import LaughClip, Recordings, clips_of
from laughline_export.data.cohort import Cohort, Example, ModelInputs, fingerprint
from laughline_export.data.extraction import NO_LAUGH, generator_of

PITCH_NAMES = ["mean", "sd", "skewness", "kurtosis", "minimum", "median", "maximum", "voiced_share"]
_UNBOUNDED = 1e6


@dataclass(frozen=True)
class LaughReader:
    settings: CepstralSettings = field(default_factory=CepstralSettings)
    copies: int = 0
    seed: int = 0
    recordings: Recordings = "auto"
    detector: Path | None = None  # the folder of the one that searches long recordings
    studied: tuple[CepstralSettings, ...] = ()  # kept as `features`, with `pitch`
    prosody: bool = False  # whether LAUGH_SOUND_NAMES follow the paper's cepstral moments
    responses: tuple[Samples, ...] = ()  # of measured rooms, for the copies

    @property
    def inputs(self) -> ModelInputs:
        # Only the means and SDs bound the domain: the other moments' long tails would hide a foreign sound.
        names = self.settings.names + LAUGH_SOUND_NAMES if self.prosody else self.settings.names
        leeway = np.where(np.arange(len(names)) < 2 * self.settings.coefficients, 1, _UNBOUNDED)
        return ModelInputs("laugh", "laugh", msgspec.to_builtins(self.settings), names, leeway)

    def __call__(self, path: Path) -> list[Example]:
        rng = generator_of(path, self.seed)
        found = [self._example(clip, rng) for clip in clips_of(path, self.recordings, self.detector)]
        return found or [Example(np.empty(0), NO_LAUGH)]

    def stored(self, measures: Mapping[str, float | None], features: Mapping[str, list[float]]) -> Example:
        known: dict[str, Any] = {each.name: measures.get(each.name) or 0.0 for each in fields(LaughMeasures)}
        example = self.without_audio(measures, features)
        return replace(example, problem=find_problem(LaughMeasures(**known)) or example.problem)

    def without_audio(
        self, measures: Mapping[str, float | None], stored: Mapping[str, list[float]]
    ) -> Example:
        """Return the example in stored features, with the copies that its device made.

        Where it made none that fit, the copies have other microphones, but no rooms. An earlier release
        kept no setting or prosody either: its laughs count as close, and what they lack is NaN.
        """
        if self.settings != CepstralSettings(self.settings.bank):
            raise InputError("devices keep features with other settings, and no audio to compute these")
        if self.responses:
            raise InputError("--rooms needs recordings: devices keep no audio to play in those rooms")
        features: dict[Hashable, Floats] = {
            CepstralSettings(b): np.array(stored[b]) for b in BANKS if b in stored
        }
        if len(cepstral := features.get(self.settings, np.empty(0))) != len(self.settings.names):
            return Example(np.empty(0), "unfamiliar")
        features["pitch"] = np.array([measures.get(name) or 0.0 for name in ("pitch_hz", "voiced_share")])
        kept, copies = read_study_features(stored)
        if kept is None:
            setting = laugh_setting(False, measures.get("level_db") or QUIET_LEVEL_DB)
            kept = LaughInputs(setting, np.full(len(LAUGH_SOUND_NAMES), np.nan))
        heard = LaughInputs(kept.setting, np.concatenate([cepstral, kept.values]))
        if any(copies) and self.settings == CepstralSettings():
            copies = [*copies, *[None] * self.copies][: self.copies]
        else:
            rng = np.random.default_rng([self.seed, int(fingerprint(stored), 16)])
            copies = [_through_a_microphone(heard, self.settings, rng) for _ in range(self.copies)]
        return replace(self._with_copies(heard, copies), features=features)

    def _example(self, clip: LaughClip, rng: np.random.Generator) -> Example:
        if clip.problem:
            return Example(np.empty(0), clip.problem, measures=clip.measures)
        features = _moments(clip.laugh, self.settings, *self.studied)
        sound = describe(clip.laugh)
        heard = sound.inputs(clip.measures["level_db"] or 0.0, features[self.settings])
        copies = room_copies(clip.laugh, sound, self.settings, rng, self.copies, self.responses)
        return replace(
            self._with_copies(heard, copies),
            nuisances={"background": background_of(clip.surroundings)},
            features=features | {"pitch": pitch_statistics(clip.laugh)} if self.studied else {},
            measures=clip.measures,
        )

    def _with_copies(self, heard: LaughInputs, copies: Sequence[LaughInputs | None]) -> Example:
        width = len(self.inputs.names)
        return Example(
            heard.values[:width],
            copies=[copy.values[:width] if copy else np.full(width, np.nan) for copy in copies],
            settings=[heard.setting, *(copy.setting if copy else "" for copy in copies)],
        )


def with_common_inputs(cohort: Cohort) -> Cohort:
    """Return a cohort of laughs with cepstral moments alone, if an earlier release kept no more of some."""
    if not (earlier := sum(bool(np.isnan(example.inputs).any()) for _, example in cohort.rows)):
        return cohort
    cepstral, inputs = slice(-len(LAUGH_SOUND_NAMES)), cohort.inputs
    rows = [
        (person, replace(each, inputs=each.inputs[cepstral], copies=[copy[cepstral] for copy in each.copies]))
        for person, each in cohort.rows
    ]
    note = (
        f"An earlier release stored {count(earlier, 'laugh')} with no prosody and no copies in other rooms, "
        "so the model reads cepstral moments alone."
    )
    inputs = replace(inputs, names=inputs.names[cepstral], leeway=np.asarray(inputs.leeway)[cepstral])
    return replace(cohort, inputs=inputs, rows=rows, notes=[*cohort.notes, note])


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


def _through_a_microphone(
    heard: LaughInputs, settings: CepstralSettings, rng: np.random.Generator
) -> LaughInputs:
    """Return a laugh through a random microphone and gain, which move only the coefficients' means."""
    power = channel_gain(BIN_HZ.astype(np.float32), rng) ** 2
    coloured, flat = cepstra(np.stack([power, np.ones_like(power)]), settings)
    values = heard.values.copy()
    values[: settings.coefficients] += coloured - flat
    return LaughInputs(heard.setting, values)
