"""Whether any vowel model holds in another corpus.

    python -m benchmarks.vowel_transfer

Each candidate reads a few measures of pitch and timing, which no channel moves. It is fitted on one corpus
and tested on the other, both ways.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.tables import auc_text, print_table
from laughline.audio.files import read_file
from laughline.screening.screener import Screener
from laughline.screening.vowel import observe
from laughline_export.evaluation.bootstrap import with_intervals
from laughline_export.speech.recordings import manifest
from tests.support.environment import shared_folder
from tests.support.vowels import corpus_files

_STEADINESS = ["f0_sd_semitones", "ppe"]
_TREMOR = ["tremor_rate_hz", "tremor_depth_percent"]
CANDIDATES = {
    "pitch SD": _STEADINESS[:1],
    "pitch SD and PPE": _STEADINESS,
    "those and tremor": [*_STEADINESS, *_TREMOR],
    "those, tremor, pitch and jitter": [*_STEADINESS, *_TREMOR, "f0_hz", "jitter_local_percent"],
}


def people(recordings):
    """Return a row for each person: their label, and their mean measures."""
    rows = []
    for path, subject, is_patient in recordings:
        take = observe(read_file(path), Screener())
        if take.problem is None:
            rows.append(take.measures | {"subject": subject, "label": is_patient})
    return pd.DataFrame(rows).set_index("subject").astype(float).groupby("subject").mean()


def transfer(train, test, names):
    train, test = train.dropna(subset=names), test.dropna(subset=names)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(np.log(train[names]), train.label)
    scores = model.predict_proba(np.log(test[names]))[:, 1]
    return with_intervals(test.label.to_numpy(int), scores, test.index.to_numpy(str))


def main():
    shared = shared_folder()
    calls = [(path, path.stem, path.parent.name == "PD_AH") for path in corpus_files(shared)]
    rows = manifest(shared / "data/italian", task="vowel_a")
    telephone = people(calls)
    italian = people([(r["path"], r["subject"], r["label"] == "pd") for r in rows])
    print_table(
        ["inputs", "AUC on the Italians", "AUC on the calls"],
        [
            (
                name,
                auc_text(transfer(telephone, italian, inputs)),
                auc_text(transfer(italian, telephone, inputs)),
            )
            for name, inputs in CANDIDATES.items()
        ],
    )


if __name__ == "__main__":
    main()
