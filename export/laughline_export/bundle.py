"""Exports a classifier to ONNX, proves that the export agrees with it, and writes the model's folder."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from laughline.data.errors import ModelError
from laughline.models.card import CARD_FILE, Card, Graph
from laughline.models.model import Model
from laughline.models.runtime import Session

OPSETS = {"": 17, "ai.onnx.ml": 3}
_PARITY_TOLERANCE = 1e-4
_KNOWN_OUTPUT_VALUES = 16


def to_onnx(classifier: Any, rows: NDArray[np.floating]) -> bytes:
    """Export a scikit-learn classifier or pipeline, and check it on `rows`."""
    from laughline_export.skl2onnx_compat import (  # `validate` exports nothing
        FloatTensorType,
        convert_sklearn,
    )

    inputs = [("features", FloatTensorType([None, rows.shape[1]]))]
    exported = convert_sklearn(
        classifier, "laughline", inputs, target_opset=OPSETS, options={"zipmap": False}
    )
    graph: bytes = exported.SerializeToString()
    check_parity(graph, rows, classifier.predict_proba(rows.astype(np.float32)))
    return graph


def check_parity(graph: bytes, rows: NDArray[np.floating], expected: NDArray[np.floating]) -> None:
    difference = float(np.abs(Session(graph).run(rows) - expected).max())
    if not difference <= _PARITY_TOLERANCE:
        raise ModelError(
            f"the ONNX export differs from the trained model by {difference:.2g}; nothing was written"
        )


def describe(graph: bytes, known_input: NDArray[np.floating], shape: list[int] | None = None) -> Graph:
    """Return a graph's entry in the card. The card is public: `known_input` must be no person's own row."""
    values = np.round(known_input.astype(np.float64), 5).ravel().tolist()
    shape = shape or list(np.atleast_2d(known_input).shape)
    output = Session(graph).run(np.resize(values, shape)).ravel()[:_KNOWN_OUTPUT_VALUES]
    return Graph(hashlib.sha256(graph).hexdigest(), shape, values, np.round(output.astype(float), 6).tolist())


def write_model(directory: Path, card: Card, graphs: dict[str, bytes]) -> Model:
    """Write a model's folder, and load it as a device would."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, graph in graphs.items():
        (directory / name).write_bytes(graph)
    (directory / CARD_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(card), indent=1) + b"\n")
    return Model(directory, card.kind)
