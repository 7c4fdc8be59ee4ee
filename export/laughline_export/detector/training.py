"""From labelled sounds to a detector's folder."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import ceil
from pathlib import Path

import msgspec
import numpy as np

from laughline.data.errors import InputError
from laughline.detect.candidate_features import evidence_names
from laughline.detect.detector import DetectorSettings
from laughline.detect.encoder import ENCODER_FILE, ENCODER_SHAPE
from laughline.detect.network import FRONT_END, NETWORK_FILE, WINDOW_SHAPE
from laughline.detect.segmenter import Segmenter
from laughline.models.card import MODEL_FILE, Card, Training, read_card
from laughline.models.model import Model
from laughline.models.registry import SHIPPED
from laughline.models.runtime import Session
from laughline_export.bundle import describe, to_onnx, write_model
from laughline_export.detector.corpus import CorpusClip, Source, load_clips
from laughline_export.detector.evaluation import CROWD_SHARE, ScoredTrials
from laughline_export.detector.forest import fit_forest, out_of_fold, rows_of
from laughline_export.detector.quantisation import quantise, quantise_encoder
from laughline_export.detector.relabelling import sort_bursts
from laughline_export.detector.trials import run_trials

# Taught blocks of scenes, untaught blocks, and updates.
_FIRST_ROUND, _FINE_TUNING = (30, 16, 12_000), (20, 6, 3500)
_ENCODER_UPDATES = 2000
_WHISPER_CREDIT = (
    "The encoder is fine-tuned from that of openai/whisper-base: Radford et al. 2022 (Apache-2.0)"
)
_TEACHER_CREDIT = "The network imitates the encoder of openai/whisper-base: Radford et al. 2022 (Apache-2.0)"
_TERMS = (
    "The weights hold no audio. Their training sounds are under the terms given with each credit, "
    "some of which ask for attribution or for sharing alike: keep this card with the model."
)


def train_detector(
    sources: Sequence[Source], out: Path, *, seed: int, rebuild: Collection[str] = (), effort: float = 1
) -> Model:
    """Fit the forest on the shipped networks, or on new ones for the files that `rebuild` names."""
    if not any(source.role == "laugh" for source in sources):
        raise InputError(
            "none of the sounds is labelled `laugh`; give a corpus of laughs beside your own sounds"
        )
    clips = load_clips(sources)
    learnt = [clip for clip in clips if not clip.source.is_held_out]
    shipped = SHIPPED / "detector"
    if NETWORK_FILE in rebuild:
        network = distil_network(learnt, seed, effort)
    else:
        network = (shipped / NETWORK_FILE).read_bytes()
    if ENCODER_FILE in rebuild:
        encoder = fine_tune_encoder(learnt, network, seed, effort)
    else:
        encoder = (shipped / ENCODER_FILE).read_bytes()
    is_all_new = {NETWORK_FILE, ENCODER_FILE} <= set(rebuild)
    earlier = [_TEACHER_CREDIT] if is_all_new else read_card(shipped).training.credits
    credits = [_WHISPER_CREDIT, *earlier, *_by_collection({source.credit for source in sources})]
    return fit_detector(clips, network, encoder, out, seed, list(dict.fromkeys(credits)))


def distil_network(clips: Sequence[CorpusClip], seed: int, effort: float) -> bytes:
    """Return a new small network, in 8 bits."""
    from laughline_export.detector.distil import average, distil, typical_windows
    from laughline_export.detector.distillation_set import DistillationSet, prepare
    from laughline_export.detector.student import SmallNetwork

    def train(
        sizes: tuple[int, int, int], stream: int, start: SmallNetwork | None
    ) -> tuple[SmallNetwork, DistillationSet]:
        taught, untaught, updates = (ceil(size * effort) for size in sizes)
        scenes = prepare(clips, seed, taught=taught, untaught=untaught, for_fine_tuning=start is not None)
        return distil(scenes, np.random.default_rng([seed, stream]), updates=updates, start=start), scenes

    first = train(_FIRST_ROUND, 2, None)[0]
    tuned, scenes = train(_FINE_TUNING, 6, first)
    return quantise(
        average(first, tuned).to_onnx(), typical_windows(scenes, np.random.default_rng([seed, 7]))
    )


def fine_tune_encoder(clips: Sequence[CorpusClip], network: bytes, seed: int, effort: float) -> bytes:
    """Return a newly fine-tuned encoder, in 8 bits."""
    from laughline_export.detector.encoder_training import fine_tune

    clips = sort_bursts(clips, Segmenter(Session(network), None))
    encoder = fine_tune(clips, np.random.default_rng([seed, 8]), updates=ceil(_ENCODER_UPDATES * effort))
    return quantise_encoder(encoder.to_onnx())


def fit_detector(
    clips: Sequence[CorpusClip], network: bytes, encoder: bytes, out: Path, seed: int, credits: list[str]
) -> Model:
    """Fit the forest to the two networks' candidates, set its threshold, and write the folder."""
    trials = run_trials(
        clips, Segmenter(Session(network), Session(encoder)), np.random.default_rng([seed, 3])
    )
    rows = rows_of(trials)
    outcome = ScoredTrials(trials, rows, out_of_fold(rows, seed))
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
            "Which bursts are laughs, and the times of laughs within clips, are model-labelled.",
            credits=credits,
            terms=_TERMS,
            method=f"Extra trees on {len(rows.classes):,} candidates from the segmenter; seed {seed}.",
        ),
        evaluation=outcome.figures(threshold),
        graphs={
            NETWORK_FILE: describe(network, np.geomspace(1e-5, 1, 29), WINDOW_SHAPE),
            ENCODER_FILE: describe(encoder, np.sin(np.arange(101) ** 2), ENCODER_SHAPE),
            MODEL_FILE: describe(forest, rows.evidence.mean(axis=0)),
        },
    )
    return write_model(out, card, {NETWORK_FILE: network, ENCODER_FILE: encoder, MODEL_FILE: forest})


def _by_collection(credits: set[str]) -> list[str]:
    authors = defaultdict(list)
    for credit in sorted(credits):
        collection, _, author = credit.partition(": ")
        authors[collection].append(author)
    return [f"{collection}: {'; '.join(names)}".removesuffix(": ") for collection, names in authors.items()]
