"""From labelled sounds to a detector's folder."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from pathlib import Path

import msgspec
import numpy as np

from laughline.data.errors import InputError
from laughline.detect.candidate_features import evidence_names
from laughline.detect.detector import DetectorSettings, load_detector
from laughline.detect.network import FRONT_END, NETWORK_FILE, WINDOW_SHAPE
from laughline.models.card import MODEL_FILE, Card, Training
from laughline.models.model import Model
from laughline.models.runtime import Session
from laughline_export.bundle import describe, to_onnx, write_model
from laughline_export.detector.corpus import Clip, Source, load_clips
from laughline_export.detector.evaluation import CROWD_SHARE, Outcome
from laughline_export.detector.forest import fit_forest, out_of_fold, rows_of
from laughline_export.detector.quantisation import quantise
from laughline_export.detector.trials import run_trials

# Taught blocks of scenes, untaught blocks, and updates.
_FIRST_ROUND, _FINE_TUNING = (30, 16, 12_000), (20, 6, 3500)
_TEACHER_CREDIT = "The network imitates the encoder of openai/whisper-base: Radford et al. 2022 (Apache-2.0)"
_TERMS = (
    "The weights hold no audio. Their training sounds are under the terms given with each credit, "
    "some of which ask for attribution or for sharing alike: keep this card with the model."
)


def train_detector(sources: Sequence[Source], out: Path, *, seed: int, distil_effort: float | None) -> Model:
    """Fit the forest on the shipped network or, given an effort, on a newly distilled one."""
    if not any(source.role == "laugh" for source in sources):
        raise InputError(
            "none of the sounds is labelled `laugh`; give a corpus of laughs beside your own sounds"
        )
    clips, credits = load_clips(sources), {source.credit for source in sources}
    if distil_effort is None:
        shipped = load_detector()
        network, earlier = (shipped.directory / NETWORK_FILE).read_bytes(), shipped.card.training.credits
    else:
        network, earlier = distil_network(clips, seed, distil_effort), [_TEACHER_CREDIT]
    return fit_detector(clips, network, out, seed, list(dict.fromkeys([*earlier, *_by_collection(credits)])))


def distil_network(clips: Sequence[Clip], seed: int, effort: float) -> bytes:
    from laughline_export.detector.distil import average, distil, typical_windows
    from laughline_export.detector.distillation_set import DistillationSet, prepare
    from laughline_export.detector.student import Student

    learnt = [clip for clip in clips if not clip.source.is_held_out]

    def train(
        sizes: tuple[int, int, int], stream: int, start: Student | None
    ) -> tuple[Student, DistillationSet]:
        taught, untaught, updates = (ceil(size * effort) for size in sizes)
        scenes = prepare(learnt, seed, taught=taught, untaught=untaught, for_fine_tuning=start is not None)
        return distil(scenes, np.random.default_rng([seed, stream]), updates=updates, start=start), scenes

    first = train(_FIRST_ROUND, 2, None)[0]
    tuned, scenes = train(_FINE_TUNING, 6, first)
    return quantise(
        average(first, tuned).to_onnx(), typical_windows(scenes, np.random.default_rng([seed, 7]))
    )


def fit_detector(clips: Sequence[Clip], network: bytes, out: Path, seed: int, credits: list[str]) -> Model:
    trials = run_trials(clips, Session(network), np.random.default_rng([seed, 3]))
    rows = rows_of(trials)
    outcome = Outcome(trials, rows, out_of_fold(rows, seed))
    forest, threshold = to_onnx(fit_forest(rows, seed), rows.evidence), outcome.threshold()
    laughs = sum(clip.source.role == "laugh" for clip in clips)
    card = Card(
        kind="detector",
        name="Laugh detector",
        labels="real",
        features=msgspec.to_builtins(DetectorSettings(front_end=FRONT_END, crowd_share=CROWD_SHARE)),
        inputs=evidence_names(),
        threshold=threshold,
        training=Training(
            data=f"{len(clips):,} clips ({sum(clip.seconds for clip in clips) / 3600:.1f} h) with their "
            f"publishers' labels, {laughs} of them laughs. "
            "The times of laughs within clips are model-labelled.",
            credits=credits,
            terms=_TERMS,
            method=f"Extra trees on {len(rows.classes):,} candidates from the segmenter; seed {seed}.",
        ),
        evaluation=outcome.figures(threshold),
        graphs={
            NETWORK_FILE: describe(network, np.geomspace(1e-5, 1, 29), WINDOW_SHAPE),
            MODEL_FILE: describe(forest, rows.evidence.mean(axis=0)),
        },
    )
    return write_model(out, card, {NETWORK_FILE: network, MODEL_FILE: forest})


def _by_collection(credits: set[str]) -> list[str]:
    authors = defaultdict(list)
    for credit in sorted(credits):
        collection, _, author = credit.partition(": ")
        authors[collection].append(author)
    return [f"{collection}: {'; '.join(names)}".removesuffix(": ") for collection, names in authors.items()]
