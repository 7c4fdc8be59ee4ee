from pathlib import Path

import numpy as np
import pytest

from laughline_export.detector.corpus import Source
from laughline_export.detector.evaluation import ScoredTrials
from laughline_export.detector.forest import Rows
from laughline_export.detector.trials import DetectorTrial


def threshold(scores):
    """Each score is that of the one candidate in one person's share of 75 minutes of speech."""
    sources = [Source(Path(), "speech", f"person {index}", "") for index in range(len(scores))]
    trials, index = (
        [DetectorTrial(source, "speech", "as recorded", 4500 / len(scores), []) for source in sources],
        np.arange(len(scores)),
    )
    rows = Rows(np.empty((len(scores), 0)), 0 * index, 1 + 0 * index, index.astype(str), index)
    return ScoredTrials(trials, rows, np.array([[1 - score, score, 0] for score in scores])).threshold()


@pytest.mark.parametrize(
    ("scores", "expected"),
    [([0.901] + [0.301] * 29, 0.305), ([0.901] * 2 + [0.301] * 28, 0.905), ([0.901] + [0.301] * 9, 0.905)],
    ids=["one of many", "two of many", "one of few"],
)
def test_one_recording_among_many_cannot_set_the_threshold(scores, expected):
    assert threshold(scores) == expected
