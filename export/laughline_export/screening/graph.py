"""Joins an ensemble's members and its calibration into one ONNX graph."""

import re
from typing import Any

import numpy as np
import onnx
from lightgbm import Booster, LGBMClassifier
from onnx import TensorProto, compose, helper, numpy_helper

from laughline_export.bundle import OPSETS, check_parity, to_onnx
from laughline_export.data import Floats
from laughline_export.screening.ensemble import Ensemble, Platt

_LIGHTGBM_OPSET = 15  # the newest that onnxmltools writes
_IR_VERSION = 8  # that of opset 17, which every supported onnxruntime reads


def export(ensemble: Ensemble, platt: Platt, rows: Floats) -> bytes:
    """Return the graph, once it has been checked against Python on `rows`."""
    members = [
        compose.add_prefix(onnx.load_from_string(_member(member, rows)), f"member{index}_").graph
        for index, member in enumerate(ensemble.members)
    ]
    # With votes of (1 − p, p), these make (−logit, logit).
    constants = {
        "slopes": [[0, 0], [-platt.slope, platt.slope]],
        "intercepts": [-platt.intercept, platt.intercept],
    }
    nodes = [
        *(helper.make_node("Identity", ["features"], [member.input[0].name]) for member in members),
        *(node for member in members for node in member.node),
        helper.make_node("Mean", [member.output[-1].name for member in members], ["votes"]),
        helper.make_node("Gemm", ["votes", *constants], ["logits"]),
        helper.make_node("Sigmoid", ["logits"], ["probabilities"]),
    ]
    tensors = [tensor for member in members for tensor in member.initializer]
    tensors += [numpy_helper.from_array(np.array(v, np.float32), name) for name, v in constants.items()]
    source = helper.make_tensor_value_info("features", TensorProto.FLOAT, [None, rows.shape[1]])
    result = helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, [None, 2])
    graph = helper.make_graph(nodes, "laughline", [source], [result], tensors)
    opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
    data: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()
    scores = platt(ensemble.predict_proba(rows)[:, 1])
    check_parity(data, rows, np.column_stack([1 - scores, scores]))
    return data


def _member(member: Any, rows: Floats) -> bytes:
    """Return one learner's graph."""
    if not isinstance(member, LGBMClassifier):
        return to_onnx(member, rows)
    from onnxmltools import convert_lightgbm
    from onnxmltools.convert.common.data_types import FloatTensorType

    text = re.sub(r"(?m)(?<=^threshold=).+", _rounded_down, member.booster_.model_to_string())
    booster = Booster(model_str=re.sub(r"(?m)^tree_sizes=.*\n", "", text))  # those lengths have changed
    inputs = [("features", FloatTensorType([None, rows.shape[1]]))]
    converted = convert_lightgbm(booster, "lightgbm", inputs, target_opset=_LIGHTGBM_OPSET, zipmap=False)
    return bytes(converted.SerializeToString())


def _rounded_down(thresholds: re.Match[str]) -> str:
    """Round thresholds down to single precision, since the nearest can be the first value above the split."""
    exact = np.array(thresholds[0].split(), np.float64)
    nearest = exact.astype(np.float32)
    return " ".join(map(repr, np.where(nearest > exact, np.nextafter(nearest, -np.inf), nearest).tolist()))
