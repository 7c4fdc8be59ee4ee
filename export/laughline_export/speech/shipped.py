"""Builds the shipped speech model, and measures the figures in its card.

    python -m laughline_export.speech.shipped ../shared/data models/laughline_models/speech

Nothing is fitted to patients. The inputs, directions and weights are fixed here, from the literature.
Healthy English readers give each input's scale, and healthy Italian readers the cut-off.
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
    ],
    terms="Any use, with credit to the recordings' authors (CC BY 4.0).",
    method="A logistic function of pitch variation and pause length, with weights fixed from the literature. "
    "The cut-off clears 90% of the healthy Italian readers, so the specificity on them is no test.",
)


def build(data: Path, out: Path) -> Card:
    healthy = _inputs(map(audio, manifest(data / "laughs", split="train", dataset="librispeech")))
    weights = np.array(list(WEIGHTS.values())) / np.nanstd(healthy, axis=0)
    tasks = {task: manifest(data / "italian", task=task) for task in ("reading", "phrases")}
    log_odds = {
        (task, condition): _inputs(heard()) @ weights
        for task, rows in tasks.items()
        for condition, heard in conditions(data, rows).items()
        if condition in _CONDITIONS
    }
    is_control = [row["label"] == "control" for row in tasks["reading"]]
    cutoff = np.nanquantile(log_odds["reading", "as_recorded"][is_control], _CONTROLS_CLEARED)
    tests = {key: _figures(tasks[key[0]], values - cutoff) for key, values in log_odds.items()}

    evaluation = tests["reading", "as_recorded"] | {
        "conditions": {
            f"{task}, {condition}": {key: figures[key] for key in ("auc", "auc_interval", "people")}
            for (task, condition), figures in tests.items()
        },
        "healthy_flagged": _healthy_flagged(data, weights, cutoff),
        "summary": _summary(tests["reading", "as_recorded"], tests["reading", "rooms"]),
    }
    classifier = LogisticRegression()
    classifier.coef_, classifier.intercept_, classifier.classes_ = weights[None], -cutoff[None], np.arange(2)
    graph = to_onnx(classifier, healthy[np.isfinite(healthy).all(axis=1)])
    card = _card(evaluation, describe(graph, np.nanmean(healthy, axis=0)))
    return write_model(out, card, {MODEL_FILE: graph}).card


def _healthy_flagged(data: Path, weights: Floats, cutoff: float) -> dict[str, dict[str, float]]:
    """Return the share of other healthy speech that the Italian readers' cut-off would flag."""
    flagged = {}
    for name, (folder, dataset) in _OTHER_SPEECH.items():
        values = _inputs(map(audio, manifest(data / folder, split="test", dataset=dataset))) @ weights
        values = values[np.isfinite(values)]
        flagged[name] = {"recordings": len(values), "share": round(float(np.mean(values >= cutoff)), 3)}
    return flagged


def _card(evaluation: dict[str, Any], graph: Graph) -> Card:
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
        validations=[
            Validation(
                where="elsewhere", data="Italian patients and controls, reading.", evaluation=evaluation
            )
        ],
        evaluation={key: evaluation[key] for key in ("auc", "auc_interval", "people", "summary")},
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


def _figures(rows: list[Row], log_odds: Floats) -> dict[str, Any]:
    """Return the figures per person, each with the mean score of their recordings."""
    known = np.isfinite(log_odds)
    subjects, first, person = np.unique(
        np.array([row["subject"] for row in rows])[known], return_index=True, return_inverse=True
    )
    labels = np.array([row["label"] == "pd" for row in rows], int)[known][first]
    scores = np.bincount(person, 1 / (1 + np.exp(-log_odds[known]))) / np.bincount(person)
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
def main(data: Path, out: Path) -> None:
    click.echo(build(data, out).evaluation["summary"])


if __name__ == "__main__":
    main()
