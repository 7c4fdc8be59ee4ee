"""Writes a small vowel model, and its scores, with a released commit's code. From that checkout's root:

    python path/to/make_vowel_models.py path/to/vowel_models

Commit 0121b91 writes format_1/, and commit 6f8e577 writes format_2/. The card is the telephone model's as
that release shipped it, but the graph is a logistic regression on synthetic vowels, with made-up labels.
Commit 0121b91 needs a scikit-learn before 1.10, or today's skl2onnx_compat.py run first.
"""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from laughline_export.bundle import describe, to_onnx, write_model

if Path("agent/laughline/voice").is_dir():
    from laughline.scoring.registry import find_model
    from laughline.voice.inputs import model_inputs
    from laughline.voice.phonation import analyse
else:
    from laughline.features.vowel.inputs import model_inputs
    from laughline.features.vowel.phonation import analyse
    from laughline.models.registry import find_model

vowel = runpy.run_path(Path(__file__).parents[1] / "support/vowels.py")["vowel"]
takes = [vowel(f0_hz=110 + 9 * seed, tremor=0.3 + 2 * (seed % 2), seed=seed) for seed in range(12)]
rows = np.array([model_inputs(analyse(take).phonation) for take in takes])
regression = make_pipeline(StandardScaler(), LogisticRegression(C=0.02)).fit(rows, np.arange(12) % 2)
graph = to_onnx(regression, rows)
shipped = find_model("vowel").card
card = replace(
    shipped,
    training=replace(shipped.training, data="Synthetic vowels.", credits=[], method="A logistic regression."),
    evaluation={"auc": 0.83},
    domain=None,
    graphs={"model.onnx": describe(graph, rows.mean(axis=0))},
)
model = write_model(Path(sys.argv[1], f"format_{card.format}"), card, {"model.onnx": graph})
expected = {"id": model.id, "scores": [model.score(row) for row in rows[:4]]}
(model.directory / "expected.json").write_text(json.dumps(expected) + "\n")
