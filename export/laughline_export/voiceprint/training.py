"""From people's recordings to a voice model's folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from laughline.detect.detector import load_detector
from laughline.detect.speaker import INPUT_NAMES, VoiceSettings
from laughline.models.card import MODEL_FILE, Card, Training
from laughline.models.model import Model
from laughline_export.bundle import describe, write_model
from laughline_export.voiceprint.corpus import (
    BURSTS,
    CREDITS,
    ELDERS,
    Split,
    read_programmes,
    read_rooms,
    read_speakers,
)
from laughline_export.voiceprint.trials import (
    ELSEWHERE,
    SETTINGS,
    STRETCH_S,
    TELEVISION,
    TrialScores,
    hear_television,
    hearing,
    run_trials,
    score,
)

# Of other people's sounds in the worst setting. The limits are 2% and 5%, but few people
# stand behind these figures, and a rarer error is the less sure.
_MISTAKEN = {"speech": 0.01, "laugh": 0.04}
_WRONG_READERS = 0.05  # of like voices, whose guided check under the wrong name would still move a print
_TURN_THRESHOLD = 0.17  # among the held-out people, it parts most changes of speaker and few other windows
_TEACHER = "Resemblyzer's voice encoder: Corentin Jemine and Resemble AI (Apache-2.0), after Wan et al. 2018"

Results = dict[tuple[str, str], TrialScores]  # by corpus and setting


def distil_network(data: Path, *, seed: int, effort: float) -> bytes:
    from laughline_export.voiceprint.distil import distil
    from laughline_export.voiceprint.examples import make_examples, make_probes

    speakers, rooms = read_speakers(data, "train"), read_rooms(data, "train")
    examples = make_examples(speakers, rooms, np.random.default_rng(seed))
    probes = make_probes(speakers, rooms, np.random.default_rng([seed, 2]))
    return distil(examples, probes, seed=seed, effort=effort).to_onnx()


def write_voice_model(data: Path, network: bytes, out: Path, *, seed: int) -> Model:
    """Set a network's thresholds on people who were held out of its training, and measure it on others."""
    settings = VoiceSettings(
        front_end=1, laugh_threshold=1, check_threshold=1, turn_threshold=_TURN_THRESHOLD
    )
    card = Card(
        kind="voice",
        name="Voice prints",
        labels="real",
        features=msgspec.to_builtins(settings),
        inputs=INPUT_NAMES,
        threshold=1,
        training=Training(
            data="Read speech and wordless bursts, each person at several speeds, in measured and simulated "
            "rooms. The thresholds were set on other people, half of the older Italian speakers among them.",
            credits=[f"The network imitates {_TEACHER}", *CREDITS],
            terms="The weights hold no audio. Some sources ask for attribution: keep this card with them.",
            method=f"A convolutional network, taught by the encoder and by who was speaking; seed {seed}.",
        ),
        trained_by="project",
        evaluation={},
        graphs={MODEL_FILE: describe(network, np.geomspace(1e-5, 1, 29), [1, 192, len(INPUT_NAMES)])},
    )
    model = write_model(out, card, {MODEL_FILE: network})
    calibration = measure(data, model, "calibration", seed=seed)
    thresholds = {kind: _threshold(_of_kind(calibration, kind), limit) for kind, limit in _MISTAKEN.items()}
    strangers = [each for scores in _of_kind(calibration, "speech").values() for each in scores.prints]
    check_threshold = round(float(np.quantile(strangers, 1 - _WRONG_READERS)), 3)
    settings = replace(settings, laugh_threshold=thresholds["laugh"], check_threshold=check_threshold)
    card = replace(
        card,
        features=msgspec.to_builtins(settings),
        threshold=thresholds["speech"],
        evaluation=figures(measure(data, model, "test", seed=seed), thresholds),
    )
    return write_model(out, card, {})


def measure(data: Path, model: Model, split: Split, *, seed: int) -> Results:
    detector, rooms = load_detector(), read_rooms(data, "test" if split == "test" else "train")
    hear, rng = hearing(detector, model), np.random.default_rng([seed, 1])
    by_setting = run_trials(read_speakers(data, split), rooms, hear, rng)
    results = {
        (corpus, setting): score([each for each in trials if each.corpus == corpus])
        for setting, trials in by_setting.items()
        for corpus in sorted({each.corpus for each in trials})
    }
    if split == "test":
        television = hear_television(read_programmes(data), rooms, hear, rng)
        for corpus in (ELDERS, BURSTS):
            trials = [each for each in by_setting[ELSEWHERE] if each.corpus == corpus]
            is_laugh = corpus == BURSTS
            results[corpus, TELEVISION] = score(trials, strangers=television[is_laugh])
    return {key: scores for key, scores in results.items() if len(scores.own) and len(scores.others)}


def figures(results: Results, thresholds: dict[str, float]) -> dict[str, Any]:
    """Return the card's figures. The main ones are those across a room, with each person counted once."""
    rows: list[dict[str, Any]] = []
    main: dict[str, Any] = {}
    for kind, threshold in thresholds.items():
        of_kind: list[dict[str, Any]] = [
            {"kind": kind, "corpus": corpus, "setting": setting, "people": scores.people}
            | {"kept": round(scores.kept(threshold), 3), "mistaken": round(scores.mistaken(threshold), 4)}
            for (corpus, setting), scores in _of_kind(results, kind).items()
        ]
        far = [row for row in of_kind if row["setting"] == ELSEWHERE]
        people = [row["people"] for row in far]
        for rate in ("kept", "mistaken"):
            main[f"{kind}_{rate}"] = round(float(np.average([row[rate] for row in far], weights=people)), 4)
        main[f"{kind}_mistaken_at_worst"] = max(row["mistaken"] for row in of_kind)
        rows += of_kind
    main["people"] = sum(row["people"] for row in rows if row["setting"] == ELSEWHERE)
    summary = (
        "Tested across rooms on {people} people, a voice print kept {speech_kept:.0%} of its own person's "
        "speech and took {speech_mistaken:.1%} of other people's. It kept {laugh_kept:.0%} of their laughs "
        "and took {laugh_mistaken:.1%} of other people's. In the hardest test, it took "
        "{speech_mistaken_at_worst:.1%} of others' speech and {laugh_mistaken_at_worst:.1%} of their laughs."
    )
    return main | {"summary": summary.format(**main), "stretch_s": STRETCH_S, "trials": rows}


def _of_kind(results: Results, kind: str) -> Results:
    return {key: scores for key, scores in results.items() if (key[0] == BURSTS) == (kind == "laugh")}


def _by_people(corpora: Sequence[TrialScores], rate: Callable[[TrialScores], float]) -> float:
    return float(np.average([rate(each) for each in corpora], weights=[each.people for each in corpora]))


def _threshold(results: Results, limit: float) -> float:
    steps: Sequence[float] = np.linspace(0, 1, 201).round(3).tolist()
    by_setting = [[each for key, each in results.items() if key[1] == setting] for setting in SETTINGS]

    def holds(step: float) -> bool:
        return all(_by_people(corpora, lambda each: each.mistaken(step)) <= limit for corpora in by_setting)

    return next(filter(holds, steps), 1)
