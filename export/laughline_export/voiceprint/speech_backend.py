"""Fits the discriminant and the cohort by which the detector's encoder tells voices apart."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from tqdm import tqdm

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect.encoder import ENCODER_SHAPE, voice_features
from laughline.detect.speech_backend import COHORT_FILE, DISCRIMINANT_FILE
from laughline.models.runtime import Session
from laughline_export.augment import add_noise, apply_impulse_response, at_speed, colour
from laughline_export.voiceprint.corpus import SPEECH_SPEEDS, Speaker
from laughline_export.voiceprint.discriminant import fit_discriminant, means_by
from laughline_export.voiceprint.places import random_response, telephone_band, without_pauses

_EXCERPTS = 14  # of each voice
_PLACES, _TELEPHONE_ONE_IN = 300, 5
_SNR_DB = (12, 35)
_SHRINKAGE, _PLACE_WEIGHT = 1, 3  # chosen on the held-out people


def fit_speech_graphs(
    encoder: Session, talkers: Sequence[Speaker], rooms: Sequence[Samples], rng: Generator
) -> dict[str, bytes]:
    """Return the backend's two graphs, by file name. The cohort is the voices that it learnt from."""
    responses = [_place(rooms, rng) for _ in range(_PLACES)]
    voices = list(product(talkers, SPEECH_SPEEDS))
    places, size = rng.integers(_PLACES, size=(len(voices), _EXCERPTS)), ENCODER_SHAPE[1]
    rows = []
    for (talker, speed), its_places in zip(tqdm(voices, "Voices", disable=None), places, strict=True):
        talk = at_speed(without_pauses(np.concatenate(talker.sounds)), speed)
        for place in its_places:
            excerpt = np.resize(talk[rng.integers(max(1, len(talk) - size)) :], size)
            heard = apply_impulse_response(excerpt, responses[place])
            heard = add_noise(heard, rng, snr_db=rng.uniform(*_SNR_DB))
            rows.append(
                voice_features(encoder, heard if place % _TELEPHONE_ONE_IN else telephone_band(heard))
            )
    features, who = np.array(rows), np.arange(len(voices)).repeat(_EXCERPTS)
    means = means_by(features, who)
    place_means = means_by(features - means[who], places.ravel())
    weights, bias = fit_discriminant(
        features, who, place_means, shrinkage=_SHRINKAGE, place_weight=_PLACE_WEIGHT
    )
    cohort = means @ weights.T + bias
    cohort /= np.linalg.norm(cohort, axis=1, keepdims=True)
    return {
        DISCRIMINANT_FILE: linear_graph(weights, bias),
        COHORT_FILE: linear_graph(cohort, np.zeros(len(cohort))),
    }


def linear_graph(weights: NDArray[np.floating], bias: NDArray[np.floating]) -> bytes:
    """Return an ONNX graph of a linear layer, with its (outputs, inputs) weights stored in 16 bits."""
    graph = helper.make_graph(
        [
            helper.make_node("Cast", ["stored"], ["weights"], to=TensorProto.FLOAT),
            helper.make_node("Gemm", ["rows", "weights", "bias"], ["outputs"], transB=1),
        ],
        "linear",
        [helper.make_tensor_value_info("rows", TensorProto.FLOAT, [None, weights.shape[1]])],
        [helper.make_tensor_value_info("outputs", TensorProto.FLOAT, [None, len(weights)])],
        [
            numpy_helper.from_array(weights.astype(np.float16), "stored"),
            numpy_helper.from_array(bias.astype(np.float32), "bias"),
        ],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    return bytes(model.SerializeToString())


def _place(rooms: Sequence[Samples], rng: Generator) -> Samples:
    """Return the impulse response of a random room and microphone."""
    return colour(np.pad(random_response(rng, rooms), (SAMPLE_RATE // 80, 0)), rng)
