"""Tests the shipped speech model as the agent runs it, and writes the figures in its card.

    python -m laughline_export.speech.shipped ../shared/data models/laughline_models/speech

Nothing is fitted to patients. The inputs, directions and weights are fixed here, from the literature.
Healthy English readers give each input's scale, and healthy Italian readers the cut-off. `--refit` sets
both again. That makes a new model, whose scores are not pooled with the stored ones.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression

from laughline.audio import Samples
from laughline.data.scores import SHIPPED_SPEECH_MODEL, SHIPPED_SPEECH_SCOPE
from laughline.data.sounds import SPEECH
from laughline.models.card import MODEL_FILE, Card, Graph, Training, Validation
from laughline.models.model import Model
from laughline.screening.inputs import FrontEnd, measure_inputs
from laughline.screening.screener import Screener
from laughline.screening.speech import observe
from laughline_export.bundle import describe, to_onnx, write_model
from laughline_export.data import Floats
from laughline_export.evaluation.bootstrap import with_intervals
from laughline_export.speech.recordings import Row, audio, conditions, manifest

# Log-odds for each SD of healthy readers. A flat pitch marks early disease in five languages (Rusz et al.
# 2021). Long pauses mark it less well, and were shown in one (Hlavnička et al. 2017), so they count half.
WEIGHTS = {"log_f0_sd_semitones": -1.0, "log_pause_mean_s": 0.5}
_CONTROLS_CLEARED = 0.9
_THRESHOLD = 0.5
_CONDITIONS = ("as_recorded", "rooms", "background_swapped")
_OTHER_SPEECH = {
    "English audiobooks": ("laughs", "librispeech"),
    "learners reading English": ("laughs", "speechocean762"),
    "radio speech": ("home", "gtzan-music-speech"),
}
_TRAINING = Training(
    data="No patients. Healthy readers of English audiobooks give the scale of each input.",
    credits=[
        "Scales: LibriSpeech (Panayotov et al. 2015), CC BY 4.0",
        "Cut-off and test: Italian Parkinson's Voice and Speech (Dimauro and Girardi), "
        "doi:10.21227/aw6b-tg17, CC BY 4.0",
        "The network that finds the speaker's own frames: LibriSpeech; speechocean762 (Zhang et al. 2021), "
        "free for any use; music by macroform and the MIT Media Lab, CC BY-SA 3.0; OpenVoiceOS's household "
        "noises, public domain; Conner's Impulse Response Library, Copyright (c) 2022 Conner, MIT",
    ],
    terms="Any use, with credit to the recordings' authors.",
    method="A logistic function of pitch variation and pause length, with weights fixed from the literature. "
    "The cut-off clears 90% of the healthy Italian readers, so the specificity on them is no test.",
)


def refit(data: Path, out: Path) -> None:
    healthy = _inputs(map(audio, manifest(data / "laughs", split="train", dataset="librispeech")))
    weights = np.array(list(WEIGHTS.values())) / np.nanstd(healthy, axis=0)
    controls = _inputs(map(audio, manifest(data / "italian", task="reading", label="control")))
    cutoff = np.nanquantile(controls @ weights, _CONTROLS_CLEARED)
    classifier = LogisticRegression()
    classifier.coef_, classifier.intercept_, classifier.classes_ = weights[None], -cutoff[None], np.arange(2)
    graph = to_onnx(classifier, healthy[np.isfinite(healthy).all(axis=1)])
    write_model(out, _card(describe(graph, np.nanmean(healthy, axis=0))), {MODEL_FILE: graph})


def validate(data: Path, folder: Path) -> Card:
    model = Model(folder, "speech")
    screener = Screener(model, named=True)
    tests: dict[str, dict[str, Any]] = {}
    for task in ("reading", "phrases"):
        rows = manifest(data / "italian", task=task)
        heard = conditions(data, rows)
        tests |= {f"{task}, {name}": _figures(rows, _scores(heard[name](), screener)) for name in _CONDITIONS}
    evaluation = tests["reading, as_recorded"] | {
        "conditions": {
            name: {key: figures[key] for key in ("auc", "auc_interval", "people")}
            for name, figures in tests.items()
        },
        "healthy_flagged": _healthy_flagged(data, screener),
        "summary": _summary(tests["reading, as_recorded"], tests["reading, rooms"]),
    }
    card = msgspec.structs.replace(
        model.card,
        validations=[
            Validation(
                where="elsewhere", data="Italian patients and controls, reading.", evaluation=evaluation
            )
        ],
        evaluation={key: evaluation[key] for key in ("auc", "auc_interval", "people", "summary")},
    )
    return write_model(folder, card, {}).card


def _healthy_flagged(data: Path, screener: Screener) -> dict[str, dict[str, float]]:
    """Return the share of other healthy speech that the Italian readers' cut-off would flag."""
    flagged = {}
    for name, (folder, dataset) in _OTHER_SPEECH.items():
        scores = _scores(map(audio, manifest(data / folder, split="test", dataset=dataset)), screener)
        scores = scores[np.isfinite(scores)]
        flagged[name] = {"recordings": len(scores), "share": round(float(np.mean(scores >= _THRESHOLD)), 3)}
    return flagged


def _card(graph: Graph) -> Card:
    return Card(
        kind="speech",
        name=SHIPPED_SPEECH_MODEL,
        labels="real",
        features=msgspec.to_builtins(FrontEnd(SPEECH.front_end)),
        inputs=list(WEIGHTS),
        threshold=_THRESHOLD,
        scope=SHIPPED_SPEECH_SCOPE,
        training=_TRAINING,
        trained_by="project",
        evaluation={},
        caveats=[
            "Tested on one small corpus, whose two groups were recorded differently, and not against other "
            "causes of flat or halting speech. The score is not a person's risk.",
        ],
        graphs={MODEL_FILE: graph},
    )


def _inputs(recordings: Iterable[Samples]) -> Floats:
    """Return a row for each recording: NaN for one that a device would not score."""
    heard = (observe([samples], Screener()) for samples in recordings)
    unfit = np.full(len(WEIGHTS), np.nan)
    return np.array([unfit if each.problem else measure_inputs(each.measures, [*WEIGHTS]) for each in heard])


def _scores(recordings: Iterable[Samples], screener: Screener) -> Floats:
    return np.array([observe([samples], screener).score.value for samples in recordings], float)


def _figures(rows: list[Row], recording_scores: Floats) -> dict[str, Any]:
    """Return the figures per person, each with the mean score of their recordings."""
    known = np.isfinite(recording_scores)
    subjects, first, person = np.unique(
        np.array([row["subject"] for row in rows])[known], return_index=True, return_inverse=True
    )
    labels = np.array([row["label"] == "pd" for row in rows], int)[known][first]
    scores = np.bincount(person, recording_scores[known]) / np.bincount(person)
    figures = with_intervals(labels, scores, subjects, _THRESHOLD)
    kept = [f"{name}{end}" for name in ("auc", "sensitivity", "specificity") for end in ("", "_interval")]
    counts = {"people": len(subjects), "patients": int(labels.sum())}
    return {name: np.round(figures[name], 3).tolist() for name in kept} | counts


def _summary(close: dict[str, Any], rooms: dict[str, Any]) -> str:
    low, high = close["auc_interval"]
    return (
        f"On {close['people']} Italian readers, {close['patients']} of them patients, the AUC was "
        f"{close['auc']:.2f} ({low:.2f} to {high:.2f}), and {rooms['auc']:.2f} across real rooms. "
        f"On their text, a cut-off that clears {close['specificity']:.0%} of the controls flagged "
        f"{close['sensitivity']:.0%} of the patients."
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--refit", "is_refitted", is_flag=True, help="Set the scales and the cut-off again.")
def main(data: Path, out: Path, is_refitted: bool) -> None:
    if is_refitted:
        refit(data, out)
    click.echo(validate(data, out).evaluation["summary"])


if __name__ == "__main__":
    main()
