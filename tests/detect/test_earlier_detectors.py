"""A detector that a site trained with an earlier release keeps its episodes and their measures."""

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
BEST = ["laugh_best_1", "laugh_best_3", "laugh_best_6", "laugh_best_12", "laugh_steps"]
HEADS = ["laugh", "crowd", "speech", "cough", "cry"]
SOUND = [
    *(f"embedding_{index}" for index in range(160)),
    *("duration_s", "bursts", "level_spread_db"),
    *(f"band_{band}_rhythm_{hz}_hz" for band in range(4) for hz in RATES_HZ),
]
CONTEXT = ["talk_before", "talk_just_before", "talk_after", "above_talk_db", "talk_from_loudspeaker"]
INPUTS = {1: [*BEST, *HEADS, *SOUND], 2: [*BEST, *HEADS, "loudspeaker", *SOUND, *CONTEXT]}
# What each release's own code decided on the sample, with the models below.
FIRST_DECISIONS = [
    (1.0, 5.54, 0.9489, "crowd"),
    (6.94, 7.76, 0.7379, "not a laugh"),
    (9.2, 12.16, 0.8333, "crowd"),
    (13.6, 13.86, 0.7685, "not a laugh"),
    (15.3, 17.8, 0.8472, "laugh"),
    (19.24, 20.64, 0.7852, "crowd"),
    (22.08, 23.14, 0.7896, "laugh"),
    (24.78, 26.2, 0.777, "not a laugh"),
]
SECOND_DECISIONS = [
    (1.0, 5.54, 0.9758, "laugh"),
    (6.94, 7.76, 0.8243, "laugh"),
    (9.2, 12.16, 0.8764, "laugh"),
    (13.6, 13.86, 0.86, "laugh"),
    (15.3, 17.8, 0.8842, "laugh"),
    (19.24, 20.64, 0.8771, "laugh"),
    (22.08, 23.14, 0.8578, "laugh"),
    (24.78, 26.2, 0.8533, "laugh"),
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


def write_detector(folder, front_end, threshold):
    """Write a small model of an earlier shape, in which every input moves the output."""
    inputs, outputs = INPUTS[front_end], {1: 165, 2: 166}[front_end]

    def weights(rows, columns):
        return np.sin(np.arange(rows * columns) ** 1.5).reshape(rows, columns).astype(np.float32) / 20

    network = [("Reshape", np.array([1, 24, 512])), ("Sqrt",), ("MatMul", weights(512, outputs)), ("Tanh",)]
    graphs = {
        "network.onnx": ([1, 192, 64], network, [0.0]),
        "model.onnx": ([1, len(inputs)], [("MatMul", weights(len(inputs), 3)), ("Softmax",)], [1 / 3]),
    }
    card = {
        "format": front_end, "kind": "detector", "name": "A site's detector", "labels": "real",
        "inputs": inputs, "features": {"front_end": front_end, "crowd_share": 0.8},
        "threshold": threshold, "evaluation": {"auc": 0.5},
        "training": {"data": "", "credits": [], "terms": "", "method": ""}, "graphs": {},
    }  # fmt: skip
    for name, (shape, steps, from_zeros) in graphs.items():
        (folder / name).write_bytes(data := graph(shape, steps))
        known = {"input_shape": shape, "known_input": [0.0], "known_output": from_zeros}
        card["graphs"][name] = {"sha256": sha256(data).hexdigest(), **known}
    (folder / "card.json").write_text(json.dumps(card))


def hear_the_sample(folder, expected):
    """Check the decisions of the detector in this folder, and return it with its episodes."""
    decisions = []
    detector = LaughDetector(Model(folder), on_decision=decisions.append)
    episodes = detector.push(read_file(SAMPLE_FILE)) + detector.flush()
    assert [(d.start, d.end, d.laugh_probability, d.verdict) for d in decisions] == [
        (start, end, pytest.approx(probability, abs=1e-3), verdict)
        for start, end, probability, verdict in expected
    ]
    return detector, episodes


def test_a_detector_of_the_first_front_end_decides_as_it_did(tmp_path):
    write_detector(tmp_path, front_end=1, threshold=0.78)
    detector, _ = hear_the_sample(tmp_path, FIRST_DECISIONS)
    assert detector.broadcast_seconds == 0


def test_a_detector_with_no_encoder_decides_and_measures_as_it_did(tmp_path):
    write_detector(tmp_path, front_end=2, threshold=0.6)
    _, (first, *_) = hear_the_sample(tmp_path, SECOND_DECISIONS)
    measures = first.measures.bursts, first.measures.burst_rate_hz, first.measures.voiced_share
    assert measures == pytest.approx((11, 4.6, 0.85), abs=0.01)
