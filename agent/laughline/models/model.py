"""A model folder, loaded and verified."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from laughline.data.errors import ModelError
from laughline.data.scores import ModelEvidence
from laughline.models.card import KINDS, MODEL_FILE, Graph, Kind, read_card
from laughline.models.evidence import evidence_of
from laughline.models.runtime import Session

# Float32 sums differ by about 1e-5 between processors; a wrong runtime is off by far more.
_KNOWN_OUTPUT_TOLERANCE = 1e-3
_QUANTISED_TOLERANCE = 0.25  # in 8-bit layers that can tip a rounding, and move a logit by up to 0.13

SettingsT = TypeVar("SettingsT")


class Model:
    """A card and its graphs. Loading checks each file's hash and runs its known input.

    The model must be of `kind`, or with none given, of any kind that a device runs.
    """

    def __init__(self, directory: Path, kind: Kind | None = None) -> None:
        if directory.is_file():  # people also point at the card or the ONNX file
            directory = directory.parent
        self.directory = directory
        self.card = card = read_card(directory)
        if kind is None and card.kind not in KINDS:
            raise ModelError(f"{directory}: this is a {card.kind} model, which cannot be used on recordings")
        if kind is not None and card.kind != kind:
            raise ModelError(f"{directory}: this is a {card.kind} model, and a {kind} model is needed here")
        if MODEL_FILE not in card.graphs or card.graphs[MODEL_FILE].input_shape[-1:] != [len(card.inputs)]:
            raise ModelError(f"{directory}: the card's inputs do not match its {MODEL_FILE}")
        if card.domain and not len(card.domain.centre) == len(card.domain.scale) == len(card.inputs):
            raise ModelError(f"{directory}: the card's domain does not match its inputs")
        self.sessions = {name: _open(directory / name, graph) for name, graph in card.graphs.items()}
        self.id = card.id

    @cached_property
    def evidence(self) -> ModelEvidence:
        return evidence_of(self.card)

    def settings(self, schema: type[SettingsT]) -> SettingsT:
        """Return the card's feature settings, or refuse the model if this agent cannot match them."""
        try:
            return msgspec.convert(self.card.features, schema)
        except msgspec.ValidationError as error:
            raise ModelError(f"{self.directory}: this agent cannot match its features ({error})") from error

    def probabilities(self, features: NDArray[np.floating]) -> NDArray[np.float32]:
        """Return the class probabilities of one feature vector."""
        row: NDArray[np.float32] = self.sessions[MODEL_FILE].run(features[None])[0]
        return row

    def score(self, features: NDArray[np.floating]) -> float:
        """Return the probability of class 1, the patients in a screening model."""
        return float(np.clip(self.probabilities(features)[1], 0, 1))

    def is_familiar(self, features: NDArray[np.floating]) -> bool:
        """Whether a feature vector is enough like the training set to be scored."""
        domain = self.card.domain
        if domain is None:
            return True
        inputs = dict(zip(self.card.inputs, features, strict=True))
        if any(inputs.get(name, 0) > maximum for name, maximum in domain.maxima.items()):
            return False
        return bool(distance(features, np.array(domain.centre), np.array(domain.scale)) <= domain.limit)


def distance(
    features: NDArray[np.floating], centre: NDArray[np.floating], scale: NDArray[np.floating]
) -> NDArray[np.floating]:
    """Return the RMS z-score of each row."""
    rms: NDArray[np.floating] = np.sqrt(np.mean(((features - centre) / scale) ** 2, axis=-1))
    return rms


def _open(path: Path, graph: Graph) -> Session:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from error
    if hashlib.sha256(data).hexdigest() != graph.sha256:
        raise ModelError(f"{path}: the file is damaged or was changed: its hash is not the card's")
    is_quantised = b"QLinearConv" in data or b"MatMulInteger" in data
    del data  # given bytes, onnxruntime would hold three copies of the weights at once
    try:
        session = Session(path)
        output = session.run(np.resize(graph.known_input, graph.input_shape)).ravel()
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise ModelError(f"{path}: onnxruntime cannot run it ({str(error).splitlines()[0]})") from error
    expected = graph.known_output
    tolerance = _QUANTISED_TOLERANCE if is_quantised else _KNOWN_OUTPUT_TOLERANCE
    is_comparable = 0 < len(expected) <= len(output)
    if not (is_comparable and np.allclose(output[: len(expected)], expected, atol=tolerance)):
        raise ModelError(f"{path}: its known input gives a wrong answer; check the onnxruntime version")
    return session
