"""From people's recordings to a voice model's folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from laughline.detect.detector import load_detector
from laughline.detect.encoder import ENCODER_FILE, VOICE_FEATURES
from laughline.detect.speaker import INPUT_NAMES, VoiceEncoder, VoiceSettings
from laughline.detect.speech_backend import COHORT_FILE, DISCRIMINANT_FILE, SpeechThresholds
from laughline.models.card import MODEL_FILE, Card, Training
from laughline.models.model import Model
from laughline_export.bundle import describe, write_model
from laughline_export.voiceprint.backend import fit_backend
from laughline_export.voiceprint.corpus import (
    BURSTS,
    CREDITS,
    ELDERS,
    Split,
    VoiceSound,
    read_other_laughs,
    read_programmes,
    read_rooms,
    read_speakers,
)
from laughline_export.voiceprint.discriminant import SIZE
from laughline_export.voiceprint.speech_backend import fit_speech_graphs
from laughline_export.voiceprint.trials import (
    AS_RECORDED,
    ELSEWHERE,
    OTHER_LAUGHS,
    STRETCH_S,
    TELEVISION,
    Heard,
    TrialScores,
    hear_laughs,
    hear_television,
    hearing,
    run_trials,
    score,
    speech_comparisons,
)

# Of other people's sounds in the worst setting. The limits are 2% and 5%, but few people
# stand behind these figures, and a rarer error is the less sure.
_MISTAKEN = {"speech": 0.01, "laugh": 0.04}
_MISTAKEN_WITH_BACKEND = 0.045  # of laughs; more settings and collections stand behind this one
_MISTAKEN_WITH_ENCODER = 0.02  # of speech, whose errors vary less from corpus to corpus once normalised
_WRONG_READERS = 0.05  # of like voices, whose guided check under the wrong name would still pass for theirs
_MAX_PAIR_SHARE = 0.25  # a print that takes more of one other person's speech is counted as a bad pair
_TURN_THRESHOLD = 0.17  # among the held-out people, it parts most changes of speaker and few other windows
_TEACHER = "Resemblyzer's voice encoder: Corentin Jemine and Resemble AI (Apache-2.0), after Wan et al. 2018"
_ENCODER = "the laugh detector's encoder, from openai/whisper-base: Radford et al. 2022 (Apache-2.0)"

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
            credits=[f"The network imitates {_TEACHER}", f"Talk is also heard by {_ENCODER}", *CREDITS],
            terms="The weights hold no audio. Some sources ask for attribution: keep this card with them.",
            method="A convolutional network, taught by Resemblyzer and by who was speaking, and a linear "
            f"discriminant of the lowest layers of the laugh detector's encoder; seed {seed}.",
        ),
        trained_by="project",
        evaluation={},
        graphs={MODEL_FILE: describe(network, np.geomspace(1e-5, 1, 29), [1, 192, len(INPUT_NAMES)])},
    )
    model = write_model(out, card, {MODEL_FILE: network})
    calibration = measure(data, model, "calibration", seed=seed)
    thresholds = {kind: _threshold(_of_kind(calibration, kind), limit) for kind, limit in _MISTAKEN.items()}
    check_threshold = _check_threshold(calibration)
    settings = replace(settings, laugh_threshold=thresholds["laugh"], check_threshold=check_threshold)
    card = replace(card, features=msgspec.to_builtins(settings), threshold=thresholds["speech"])
    model = add_backend(data, write_model(out, card, {}), seed=seed)
    return evaluate(data, add_speech_backend(data, model, seed=seed), seed=seed)


def add_backend(data: Path, model: Model, *, seed: int) -> Model:
    """Fit how laughs are compared, and set its threshold on held-out people. The model keeps its id."""
    hear, rng = hearing(load_detector(), model), np.random.default_rng([seed, 3])
    sounds = [sound for each in read_speakers(data, "train", only="laugh") for sound in each.sounds]
    rooms = read_rooms(data, "train")
    heard = [hear_laughs(sounds, each, rooms, hear, rng) for each in (AS_RECORDED, ELSEWHERE, ELSEWHERE)]
    backend = fit_backend([laugh for setting in heard for sound in setting for _, laugh in sound])
    model = write_model(model.directory, replace(model.card, backend=msgspec.to_builtins(backend)), {})
    calibration = measure(data, model, "calibration", seed=seed, only="laugh")
    backend = replace(backend, threshold=_threshold(calibration, _MISTAKEN_WITH_BACKEND))
    return write_model(model.directory, replace(model.card, backend=msgspec.to_builtins(backend)), {})


def add_speech_backend(data: Path, model: Model, *, seed: int) -> Model:
    """Fit how the detector's encoder tells voices apart, and set its thresholds on held-out people."""
    talkers, rooms = read_speakers(data, "train", only="speech"), read_rooms(data, "train")
    encoder = load_detector().sessions[ENCODER_FILE]
    graphs = fit_speech_graphs(encoder, talkers, rooms, np.random.default_rng([seed, 4]))
    sizes = {DISCRIMINANT_FILE: VOICE_FEATURES, COHORT_FILE: SIZE}
    entries = {
        name: describe(graphs[name], np.linspace(0, 0.1, 29), [1, size]) for name, size in sizes.items()
    }
    unset = msgspec.to_builtins(SpeechThresholds(threshold=1, check_threshold=1))
    card = replace(model.card, graphs=model.card.graphs | entries, speech_backend=unset)
    calibration = measure(
        data, write_model(model.directory, card, graphs), "calibration", seed=seed, only="speech"
    )
    thresholds = SpeechThresholds(
        _threshold(calibration, _MISTAKEN_WITH_ENCODER), _check_threshold(calibration)
    )
    return write_model(model.directory, replace(card, speech_backend=msgspec.to_builtins(thresholds)), {})


def evaluate(data: Path, model: Model, *, seed: int) -> Model:
    """Measure a finished model on the test people, and write the figures into its card."""
    encoder = VoiceEncoder(model)
    laughs, speech = encoder.laugh_backend, encoder.speech_backend
    thresholds = {
        "speech": speech.thresholds.threshold if speech else model.card.threshold,
        "laugh": laughs.threshold if laughs else encoder.settings.laugh_threshold,
    }
    check_threshold = (speech.thresholds if speech else encoder.settings).check_threshold
    results = measure(data, model, "test", seed=seed)
    evaluation = figures(results, thresholds) | pair_figures(results, thresholds["speech"], check_threshold)
    return write_model(model.directory, replace(model.card, evaluation=evaluation), {})


def measure(data: Path, model: Model, split: Split, *, seed: int, only: VoiceSound | None = None) -> Results:
    published: Literal["train", "test"] = "test" if split == "test" else "train"
    rooms, encoder = read_rooms(data, published), VoiceEncoder(model)
    compare, compare_readings = speech_comparisons(encoder)
    hear, rng = hearing(load_detector(), model), np.random.default_rng([seed, 1])
    by_setting = run_trials(read_speakers(data, split, only=only), rooms, hear, rng)

    def scored(corpus: str, setting: str, strangers: Sequence[Heard] | None = None) -> TrialScores:
        trials = [each for each in by_setting[setting] if each.corpus == corpus]
        if corpus != BURSTS:
            return score(trials, strangers=strangers, compare=compare, compare_readings=compare_readings)
        if backend := encoder.laugh_backend:
            return score(trials, strangers=strangers, normalise=backend.normalise)
        return score(trials, strangers=strangers)

    corpora = sorted({each.corpus for each in by_setting[ELSEWHERE]})
    results = {(corpus, setting): scored(corpus, setting) for setting in by_setting for corpus in corpora}
    if split == "test":
        television = hear_television(read_programmes(data), rooms, hear, rng)
        for corpus in (ELDERS, BURSTS):
            results[corpus, TELEVISION] = scored(corpus, ELSEWHERE, television[corpus == BURSTS])
    if only != "speech":
        other_laughs = read_other_laughs(data, published)
        for setting in (AS_RECORDED, ELSEWHERE):
            strangers = hear_laughs(other_laughs, setting, rooms, hear, rng)
            results[BURSTS, f"{OTHER_LAUGHS}, {setting}"] = scored(BURSTS, setting, strangers)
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


def pair_figures(results: Results, threshold: float, check_threshold: float) -> dict[str, Any]:
    """Return what the averages hide: the worst pairs of people, and how whole readings match."""
    far = [scores for (_, setting), scores in _of_kind(results, "speech").items() if setting == ELSEWHERE]
    pairs = np.concatenate([each.mistaken_by_pair(threshold) for each in far])
    checked = [scores for (_, setting), scores in results.items() if setting in (AS_RECORDED, ELSEWHERE)]
    own = np.concatenate([each.own_readings for each in checked])
    others = np.concatenate([each.other_readings for each in checked])
    return {
        "pairs": len(pairs),
        "bad_pairs": int(np.sum(pairs > _MAX_PAIR_SHARE)),
        "worst_pair": round(float(pairs.max()), 3),
        "own_readings_matched": round(float(np.mean(own > check_threshold)), 3),
        "wrong_readings_matched": round(float(np.mean(others > check_threshold)), 3),
    }


def _check_threshold(results: Results) -> float:
    strangers = [each for scores in results.values() for each in scores.other_readings]
    return round(float(np.quantile(strangers, 1 - _WRONG_READERS)), 3)


def _of_kind(results: Results, kind: str) -> Results:
    return {key: scores for key, scores in results.items() if (key[0] == BURSTS) == (kind == "laugh")}


def _by_people(corpora: Sequence[TrialScores], rate: Callable[[TrialScores], float]) -> float:
    return float(np.average([rate(each) for each in corpora], weights=[each.people for each in corpora]))


def _threshold(results: Results, limit: float) -> float:
    steps: Sequence[float] = np.linspace(0, 1, 201).round(3).tolist()
    settings = {setting for _, setting in results}
    by_setting = [[each for key, each in results.items() if key[1] == setting] for setting in settings]

    def holds(step: float) -> bool:
        return all(_by_people(corpora, lambda each: each.mistaken(step)) <= limit for corpora in by_setting)

    return next(filter(holds, steps), 1)
