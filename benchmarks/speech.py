"""The measures of speech: their values beside Praat's, their steadiness, and what they refuse.

    python -m benchmarks.speech

The model's figures come from `laughline_export.speech.shipped`.
"""

import numpy as np
import parselmouth
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

from benchmarks.tables import finish, print_table
from laughline.audio import SAMPLE_RATE
from laughline.data.speech import SPEECH_MEASURES
from laughline.screening.screener import Screener, find_screener
from laughline.screening.speech import observe
from laughline_export.augment import active_rms, add_noise
from laughline_export.speech.recordings import audio, conditions, manifest
from tests.support.environment import shared_folder

TURN = 5 * SAMPLE_RATE
CHANGES = {"quiet": "24 dB quieter", "telephone": "in a telephone's band", "rooms": "across real rooms"}
MIN_RANK_CORRELATION = 0.85


def heard(samples):
    return observe([samples], Screener())


def beside_praat(recordings, ours):
    theirs = []
    for samples in recordings:
        hz = parselmouth.Sound(samples.astype(np.float64), SAMPLE_RATE).to_pitch().selected_array["frequency"]
        semitones = 12 * np.log2(hz[hz > 0] / np.median(hz[hz > 0]))
        theirs.append((np.median(hz[hz > 0]), semitones[np.abs(semitones) < 9].std()))
    for name, values in zip(("f0_hz", "f0_sd_semitones"), np.transpose(theirs), strict=True):
        yield (
            f"rank correlation with Praat's `{name}`",
            f"{spearmanr(column(ours, name), values).statistic:.2f}",
        )


def column(observations, name):
    return np.array([each.measures[name] for each in observations], float)


def rank_correlation(found, name, change):
    close, changed = column(found["as_recorded"], name), column(found[change], name)
    given = np.isfinite(close + changed)
    return spearmanr(close[given], changed[given]).statistic if given.sum() > 2 else np.nan


def steadiness(tasks):
    """Print the lower of the two tasks' rank correlations, and return whether all are high enough."""
    ranks = {
        measure.label: [
            np.min([rank_correlation(found, measure.name, change) for found in tasks]) for change in CHANGES
        ]
        for measure in SPEECH_MEASURES
    }
    print_table(
        ["rank correlation with itself", *CHANGES.values()],
        [(label, *("withheld" if np.isnan(r) else f"{r:.2f}" for r in row)) for label, row in ranks.items()],
    )
    return np.nanmin(list(ranks.values())) >= MIN_RANK_CORRELATION


def in_noise(recordings):
    screener, rng = find_screener("speech", None), np.random.default_rng(1)

    def scores(sounds):
        return np.array([observe([samples], screener).score.value for samples in sounds], float)

    clean = scores(recordings)
    for snr_db in (25, 15, 10):
        changes = scores(add_noise(samples, rng, snr_db=snr_db) for samples in recordings) - clean
        result = f"{np.isfinite(changes).sum()} of {len(clean)}; {np.sum(changes < -0.1)}"
        yield f"patients scored in noise {snr_db} dB under; scores lower by over 0.1", result


def refusals(data, readings, ours):
    def tally(name, recordings):
        problems = [heard(samples).problem for samples in recordings]
        return f"refused: {name}", f"{sum(map(bool, problems))} of {len(problems)}"

    yield tally("single readers", readings)
    music = np.concatenate([audio(row) for row in manifest(data / "laughs", split="test", label="music")])
    yield tally("music, 20 s each", np.array_split(music, len(music) // (20 * SAMPLE_RATE)))
    yield tally(
        "held vowels, twice over",
        (np.tile(audio(row), 2) for row in manifest(data / "italian", task="vowel_a")),
    )
    yield tally("meetings", map(audio, manifest(data / "laughs", split="test", dataset="ami")))
    semitones = 12 * np.log2(column(ours, "f0_hz"))
    pairs = [(a, b) for a in range(len(readings)) for b in range(a)]
    for name, is_far in [("7 semitones or more apart", True), ("closer in pitch", False)]:
        chosen = [pair for pair in pairs if (abs(np.diff(semitones[[*pair]])[0]) >= 7) == is_far]
        yield tally(
            f"two readers, {name}",
            (in_turns(*(readings[i] for i in pair)) for pair in chosen[:: len(chosen) // 20]),
        )


def in_turns(*recordings):
    turns = [(0.03 * each / active_rms(each))[: 4 * TURN].reshape(-1, TURN) for each in recordings]
    return np.stack(turns, axis=1).ravel()


def main():
    data, tasks = shared_folder() / "data", []
    for task in ("phrases", "reading"):
        recordings = conditions(data, manifest(data / "italian", task=task))
        tasks.append({name: list(map(heard, recordings[name]())) for name in ("as_recorded", *CHANGES)})
    is_steady = steadiness(tasks)
    readings, ours = list(recordings["as_recorded"]()), tasks[-1]["as_recorded"]
    patients = [audio(row) for row in manifest(data / "italian", task="phrases", label="pd")]
    print_table(
        ["check", "result"],
        [*beside_praat(readings, ours), *in_noise(patients), *refusals(data, readings, ours)],
    )
    finish(is_steady)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
