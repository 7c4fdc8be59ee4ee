"""A detector that a site trained with release 0.1.0 keeps its episodes."""

import json
from hashlib import sha256

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from laughline import LaughDetector
from laughline.audio.files import read_file
from laughline.models.model import Model
from laughline.sample import SAMPLE_FILE

RATES_HZ = (1, 2.5, 3.5, 4.5, 5.5, 7, 9)
INPUTS = [
    *("laugh_best_1", "laugh_best_3", "laugh_best_6", "laugh_best_12", "laugh_steps"),
    *("laugh", "crowd", "speech", "cough", "cry"),
    *(f"embedding_{index}" for index in range(160)),
    *("duration_s", "bursts", "level_spread_db"),
    *(f"band_{band}_rhythm_{hz}_hz" for band in range(4) for hz in RATES_HZ),
]
# What that release's own code decided on the sample, with the model below.
DECISIONS = [
    (1.0, 5.54, 0.9489, "crowd"),
    (6.94, 7.76, 0.7379, "not a laugh"),
    (9.2, 12.16, 0.8333, "crowd"),
    (13.6, 13.86, 0.7685, "not a laugh"),
    (15.3, 17.8, 0.8472, "laugh"),
    (19.24, 20.64, 0.7852, "crowd"),
    (22.08, 23.14, 0.7896, "laugh"),
    (24.78, 26.2, 0.777, "not a laugh"),
]


def graph(shape, steps):
    """Chain (operator, *constants) steps into an ONNX file."""
    nodes, constants = [], []
    for index, (operator, *values) in enumerate(steps):
        named = [numpy_helper.from_array(value, f"c{index}") for value in values]
        nodes.append(helper.make_node(operator, [f"x{index}", *(c.name for c in named)], [f"x{index + 1}"]))
        constants += named
    first = helper.make_tensor_value_info("x0", TensorProto.FLOAT, shape)
    last = helper.make_tensor_value_info(f"x{len(steps)}", TensorProto.FLOAT, None)
    body = helper.make_graph(nodes, "test", [first], [last], constants)
    return helper.make_model(
        body, opset_imports=[helper.make_opsetid("", 17)], ir_version=8
    ).SerializeToString()


def write_first_detector(folder):
    """Write a small model of that release's shape, in which every input moves the output."""

    def weights(rows, columns):
        return np.sin(np.arange(rows * columns) ** 1.5).reshape(rows, columns).astype(np.float32) / 20

    network = [("Reshape", np.array([1, 24, 512])), ("Sqrt",), ("MatMul", weights(512, 165)), ("Tanh",)]
    graphs = {
        "network.onnx": ([1, 192, 64], network, [0.0]),
        "model.onnx": ([1, len(INPUTS)], [("MatMul", weights(len(INPUTS), 3)), ("Softmax",)], [1 / 3]),
    }
    card = {
        "format": 1, "kind": "detector", "name": "A site's detector", "labels": "real", "inputs": INPUTS,
        "features": {"front_end": 1, "crowd_share": 0.8}, "threshold": 0.78, "evaluation": {"auc": 0.5},
        "training": {"data": "", "credits": [], "terms": "", "method": ""}, "graphs": {},
    }  # fmt: skip
    for name, (shape, steps, from_zeros) in graphs.items():
        (folder / name).write_bytes(data := graph(shape, steps))
        known = {"input_shape": shape, "known_input": [0.0], "known_output": from_zeros}
        card["graphs"][name] = {"sha256": sha256(data).hexdigest(), **known}
    (folder / "card.json").write_text(json.dumps(card))


def test_a_detector_of_the_first_front_end_decides_as_it_did(tmp_path):
    write_first_detector(tmp_path)
    decisions = []
    detector = LaughDetector(Model(tmp_path), on_decision=decisions.append)
    detector.push(read_file(SAMPLE_FILE))
    detector.flush()
    assert [(d.start, d.end, d.laugh_probability, d.verdict) for d in decisions] == [
        (start, end, pytest.approx(probability, abs=1e-3), verdict)
        for start, end, probability, verdict in DECISIONS
    ]
    assert detector.broadcast_seconds == 0
