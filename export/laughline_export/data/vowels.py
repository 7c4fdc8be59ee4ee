"""What training and the studies need of recorded vowels, from the device's own code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import read_recording
from laughline.data.measures import PAPER_NAMES
from laughline.data.vowel_inputs import INPUT_NAMES, SHAPE_NAMES
from laughline.features.spectra import windowed_power
from laughline.features.vowel.inputs import VowelSettings
from laughline.features.vowel.noise import MIN_SCORED_SNR_DB
from laughline.features.vowel.phonation import analyse
from laughline.models.model import Model
from laughline.screening.screener import Screener
from laughline.screening.vowel import MAX_TAKE_S, observe, scorable_inputs
from laughline_export.augment import add_noise, colour, reverberate
from laughline_export.data import Floats
from laughline_export.data.background import background_of
from laughline_export.data.cohort import Example, ModelInputs
from laughline_export.data.extraction import generator_of

_PAUSE_SAMPLES = SAMPLE_RATE // 2
_SHORTEST_CUT = 3 * SAMPLE_RATE // 2
_HEADROOM = np.float32(0.125)  # so that no simulation clips
# A break in a real voice moves the cepstral moments more than a machine's sound does, so the domain
# gives them more room.
_SHAPE_LEEWAY = 4.0
_ENOUGH_PROBED = 50  # takes, for the median and the 90th percentile of how far a score moves
_WINDOW = np.hanning(2049)[:-1]


def _quiet_at_48_khz(samples: Samples, _: Generator) -> Samples:
    recorded = np.round(soxr.resample(samples, SAMPLE_RATE, 48_000) * 2**15 * 10 ** (-24 / 20)) / 2**15
    return np.pad(soxr.resample(recorded, 48_000, SAMPLE_RATE), _PAUSE_SAMPLES + 77)


def _in_room(direct_db: float, rt60_s: float, snr_db: float, samples: Samples, rng: Generator) -> Samples:
    heard = reverberate(np.pad(samples * _HEADROOM, _PAUSE_SAMPLES), rng, rt60_s=rt60_s, direct_db=direct_db)
    return add_noise(colour(heard, rng), rng, snr_db=snr_db)


# How a held-out person's take is changed, to see how far the score moves.
CONDITIONS: dict[str, Callable[[Samples, Generator], Samples]] = {
    "24 dB quieter, at 48 kHz, with pauses": _quiet_at_48_khz,
    "another microphone": lambda samples, rng: colour(samples * _HEADROOM, rng),
    "noise 20 dB below the voice": lambda samples, rng: add_noise(samples * _HEADROOM, rng, snr_db=20),
    "a room, at arm's length": partial(_in_room, 10, 0.4, 35),
    "across a room": partial(_in_room, 0, 0.6, 25),
    "only 1.5 s": lambda samples, _: _middle(samples),
}


@dataclass(frozen=True)
class VowelReader:
    copies: int = 0
    seed: int = 0
    detector: Path | None = None  # the folder of the one that tells laughter from a failed take
    probed_share: float = 0  # of the takes, drawn at random, are also measured under CONDITIONS
    paper: bool = False  # keep the paper's 44 measures as `features`, even those that a codec moves
    names: tuple[str, ...] = tuple(INPUT_NAMES)  # of the inputs

    @property
    def inputs(self) -> ModelInputs:
        leeway = np.where(np.isin(self.names, SHAPE_NAMES), _SHAPE_LEEWAY, 1.0)
        return ModelInputs("vowel", "take", msgspec.to_builtins(VowelSettings()), list(self.names), leeway)

    def __call__(self, path: Path) -> list[Example]:
        recording = read_recording(path, max_seconds=MAX_TAKE_S)
        samples = recording.samples
        take = observe(
            samples,
            Screener(),
            lossy_codec=recording.codec if recording.is_lossy and not self.paper else None,
            detector=_detector(self.detector),
            keep_inputs=True,
            kept_names=self.names,
        )
        inputs = take.features.get(VowelSettings())
        if inputs is None:
            return [Example(np.empty(0), take.problem or "too_quiet", measures=take.measures)]
        features: dict[Any, Floats] = {}
        if self.paper:
            features["paper"] = np.array([take.measures[name] for name in PAPER_NAMES], float)
        if not np.isfinite([*inputs, *features.get("paper", ())]).all():
            return [Example(np.empty(0), "unfamiliar", measures=take.measures)]
        copy_rng, probe_rng, sample_rng = generator_of(path, self.seed).spawn(3)
        copies = [self._inputs_of(_augmented(samples, copy_rng)) for _ in range(self.copies)]
        conditions = CONDITIONS if sample_rng.random() < self.probed_share else {}
        probes = {name: self._inputs_of(change(samples, probe_rng)) for name, change in conditions.items()}
        return [Example(inputs, None, copies, probes, _nuisances(samples), features, take.measures)]

    def stored(self, measures: Mapping[str, float | None], features: Mapping[str, list[float]]) -> Example:
        # An earlier release may have kept fewer inputs, and none are kept of a take that is too soft.
        kept = dict(zip(INPUT_NAMES, features.get("vowel", []), strict=False))
        if not kept:
            return Example(np.empty(0), "too_quiet")
        inputs = np.array([kept.get(name) for name in self.names], float)
        return Example(inputs, None if np.isfinite(inputs).all() else "unfamiliar")

    def _inputs_of(self, samples: Samples) -> Floats:
        found = scorable_inputs(samples, self.names)
        return np.full(len(self.names), np.nan) if found is None else np.asarray(found)


def share_to_probe(takes: int) -> float:
    """Return a share that probes enough takes. It changes in halves, since a change empties the cache."""
    return 0.5 ** max(0, (takes // _ENOUGH_PROBED).bit_length() - 1)


@cache
def _detector(folder: Path | None) -> Model | None:
    return Model(folder) if folder else None


def _augmented(samples: Samples, rng: Generator) -> Samples:
    """Return a take as a kiosk might have it: another room, microphone and noise, and often shorter."""
    if len(samples) > _SHORTEST_CUT and rng.random() < 0.5:
        length = rng.integers(max(_SHORTEST_CUT, len(samples) // 2), len(samples))
        samples = samples[rng.integers(len(samples) - length) :][:length]
    direct_db, rt60_s, snr_db = rng.uniform([0, 0.2, MIN_SCORED_SNR_DB], [24, 0.7, 50])
    return _in_room(direct_db, rt60_s, snr_db, samples, rng)


def _middle(samples: Samples) -> Samples:
    return samples[max(0, len(samples) - _SHORTEST_CUT) // 2 :][:_SHORTEST_CUT]


def _median_spectrum(samples: Samples) -> Floats:
    """Return the power spectrum by Welch's method, without SciPy, which each worker is slow to import."""
    frames = sliding_window_view(samples, len(_WINDOW))[:: len(_WINDOW) // 2]
    power = np.median(
        windowed_power(frames - frames.mean(axis=1, keepdims=True), _WINDOW, len(_WINDOW)), axis=0
    )
    power[1:-1] *= 2
    return np.asarray(power)


def _nuisances(samples: Samples) -> dict[str, Any]:
    phonation = analyse(samples).phonation
    assert phonation is not None  # the take had no problem
    seconds = len(samples) / SAMPLE_RATE
    hz, power = np.fft.rfftfreq(len(_WINDOW), 1 / SAMPLE_RATE), _median_spectrum(samples)
    outside_voice = [power[(hz > low) & (hz < high)].sum() for low, high in [(10, 65), (3700, 4000)]]
    return {
        "background": background_of(samples),
        "length": [seconds],
        "silence": [1 - phonation.seconds / seconds],
        "line_noise": np.log(np.array(outside_voice) / power.sum() + 1e-12).tolist(),
        # A telephone's noise suppression turns a held vowel down, and a room microphone does not.
        "level_drops": [float(np.ptp(np.percentile(phonation.track.level_db, [10, 90])))],
    }
