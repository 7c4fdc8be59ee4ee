"""How far a laugh's measures move between close by and across a room."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import stats

from benchmarks.tables import print_table
from laughline import LaughDetector
from laughline.audio import Samples
from laughline.data.sounds import LAUGH
from laughline.detect.detector import Episode
from tests.support.detector_sounds import close_and_far


class Agreement(NamedTuple):
    laughs: int
    shift_sd: float  # far less close, in SDs between the close laughs
    rank_correlation: float


def agreements(pairs: Iterable[tuple[Samples, Samples]]) -> dict[str, Agreement]:
    """Compare each measure between a laugh's two hearings, where the detector found it in both."""
    detector = LaughDetector()
    found = [[_longest_laugh(detector, samples) for samples in pair] for pair in pairs]
    both = [(close, far) for close, far in found if close and far]
    return {
        name: _agreement(
            np.array([[getattr(laugh.measures, name) for laugh in pair] for pair in both], float)
        )
        for name in LAUGH.measures
    }


def print_agreements(shared: Path) -> None:
    found = agreements(close_and_far(shared))
    print_table(
        ["across a room", "laughs", "shift, in SDs", "rank correlation"],
        [
            (LAUGH.measures[name].label, laughs, f"{shift_sd:+.2f}", f"{correlation:.2f}")
            for name, (laughs, shift_sd, correlation) in found.items()
        ],
    )


def _longest_laugh(detector: LaughDetector, samples: Samples) -> Episode | None:
    episodes = detector.push(samples) + detector.flush()
    return max(episodes, key=lambda episode: episode.end - episode.start, default=None)


def _agreement(values: np.ndarray) -> Agreement:
    close, far = values[np.isfinite(values).all(axis=1)].T
    return Agreement(len(close), np.mean(far - close) / close.std(), stats.spearmanr(close, far).statistic)
