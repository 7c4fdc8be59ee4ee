"""A small laugh model, fitted to random numbers."""

import msgspec
import numpy as np
from sklearn.ensemble import RandomForestClassifier

from laughline.features.settings import CepstralSettings
from laughline.models.card import MODEL_FILE, Card, Training
from laughline_export.bundle import describe, to_onnx, write_model


def laugh_model(directory, *, seed=0, bank="mfcc", classes=2, **changes):
    """Write a model that scores high when the first feature is. `changes` go into its card."""
    settings, rows = CepstralSettings(bank), np.random.default_rng(seed).normal(size=(60, 156))
    labels = np.digitize(rows[:, 0], np.arange(classes - 1))
    forest = RandomForestClassifier(3, max_features=None, random_state=seed).fit(rows, labels)
    graph = to_onnx(forest, rows)
    card = Card(
        kind="laugh",
        name="Test forest",
        labels="simulated",
        features=msgspec.to_builtins(settings),
        inputs=settings.names,
        threshold=0.5,
        training=Training("Random numbers", [], "None", "A forest"),
        evaluation={"auc": 0.8},
        graphs={MODEL_FILE: describe(graph, rows.mean(axis=0))},
    )
    return write_model(directory, msgspec.structs.replace(card, **changes), {MODEL_FILE: graph})
