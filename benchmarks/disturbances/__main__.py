"""Every disturbance, over readings, everyday talk and vowels: what is refused, and what is given but wrong.

    python -m benchmarks.disturbances [--held-out] [WORD...]

Words choose the disturbances whose names hold them.
Limits are set on half of the people, under sounds from the training splits. --held-out counts the other half.
"""

import argparse

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.disturbances.sounds import disturbances
from benchmarks.tables import finish, print_table
from laughline.audio import SAMPLE_RATE
from laughline.screening import speech, vowel
from laughline.screening.everyday import TalkSampler
from laughline.screening.screener import Screener, find_screener
from laughline_export.augment import active_rms
from laughline_export.speech.recordings import audio, manifest
from tests.support.environment import shared_folder

CUT_OFF = 0.5
MAX_WRONG_SHARE, MIN_SCORED_SHARE, MIN_CLEAN_AUC = 0.1, 0.5, 0.88
CLEAN = ("as recorded", "across a room", "across a quiet room")
DAMAGED = ("pauses cut", "rate labelled double")  # nothing can restore these, so none need be scored


def disturbed(recordings, disturb):
    for seed, samples in enumerate(recordings):
        yield disturb(samples, np.random.default_rng(seed)).astype(np.float32)


def italians(task, *, held_out):
    """Return a task's rows. Every second person of each group and sex is held out, and set no limit."""
    folder = shared_folder() / "data/italian"
    people = sorted({(row["label"], row["sex"], row["subject"]) for row in manifest(folder)})
    chosen = {subject for _, _, subject in (people[1::2] if held_out else people)}
    return [row for row in manifest(folder, task=task) if row["subject"] in chosen]


def values(measures, name):
    return np.array([each.get(name) for each in measures], float)


def readings(rows, recordings, chosen):
    """Yield each disturbance's cells, and whether they reach their targets."""
    screener, is_patient = find_screener("speech", None), np.array([row["label"] == "pd" for row in rows])
    for name, disturb in chosen.items():
        found = [speech.observe([samples], screener) for samples in disturbed(recordings, disturb)]
        scores = np.array([each.score.value for each in found], float)
        if name == "as recorded":
            was_flagged = scores >= CUT_OFF
        scored, flagged = np.isfinite(scores), was_flagged & is_patient
        auc = roc_auc_score(is_patient[scored], scores[scored]) if len({*is_patient[scored]}) == 2 else np.nan
        cleared = np.sum(flagged & (scores < CUT_OFF))
        alarms = np.sum(~was_flagged & ~is_patient & (scores >= CUT_OFF))
        is_met = (
            cleared <= MAX_WRONG_SHARE * flagged.sum()
            and (name in DAMAGED or scored.mean() >= MIN_SCORED_SHARE)
            and (name not in CLEAN or auc >= MIN_CLEAN_AUC)
        )
        yield (scored.sum(), f"{auc:.2f}" if np.isfinite(auc) else "", cleared, alarms), is_met


def everyday_talk(recordings, chosen):
    """Yield the median rise of pitch spread in the stretches of 10 s that are still measured."""
    stretches = [samples[10 * SAMPLE_RATE : 20 * SAMPLE_RATE] for samples in recordings]
    for name, disturb in chosen.items():
        found = [TalkSampler().measure(samples) for samples in disturbed(stretches, disturb)]
        spreads = values(found, "f0_sd_semitones")
        if name == "as recorded":
            clean = spreads
        rises = (spreads / clean - 1)[np.isfinite(spreads + clean)]
        yield f"{np.median(rises):+.0%}" if len(rises) else ""


def held_vowel(row):
    """Return up to five seconds of a vowel, after a second of a quiet room."""
    samples = audio(row)[: 5 * SAMPLE_RATE]
    room = np.random.default_rng(0).normal(0, 0.003 * active_rms(samples), SAMPLE_RATE)
    return np.concatenate([room, samples], dtype=np.float32)


def vowels(rows, chosen):
    """Yield how many vowels are given with shimmer, and how many with it off by 30% or pitch by 5%."""
    recordings = list(map(held_vowel, rows))
    for name, disturb in chosen.items():
        found = [vowel.observe(samples, Screener()) for samples in disturbed(recordings, disturb)]
        given = [{} if each.problem else each.measures for each in found]
        shimmer, pitch = values(given, "shimmer_local_percent"), values(given, "f0_hz")
        if name == "as recorded":
            clean_shimmer, clean_pitch = shimmer, pitch
        wrong = (np.abs(shimmer / clean_shimmer - 1) > 0.3) | (np.abs(pitch / clean_pitch - 1) > 0.05)
        yield (np.isfinite(shimmer).sum(), wrong.sum()), wrong.sum() <= MAX_WRONG_SHARE * len(recordings)


def syllables_scored(rows):
    """Return how many recordings of “pa-pa-pa”, looped for 30 s, are scored as a reading."""
    screener = find_screener("speech", None)
    found = [speech.observe([np.resize(audio(row), 30 * SAMPLE_RATE)], screener) for row in rows]
    return sum(each.score.value is not None for each in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--held-out", action="store_true")
    options = parser.parse_args()
    chosen = {
        name: disturb
        for name, disturb in disturbances(shared_folder() / "data").items()
        if name == "as recorded" or not options.words or any(word in name for word in options.words)
    }
    read, held, repeated = (
        italians(task, held_out=options.held_out) for task in ("reading", "vowel_a", "syllables_pa")
    )
    recordings, rows, met = list(map(audio, read)), [], []
    for name, (reading, is_reading_met), rise, (vowel_cells, is_vowel_met) in zip(
        chosen,
        readings(read, recordings, chosen),
        everyday_talk(recordings, chosen),
        vowels(held, chosen),
        strict=True,
    ):
        rows.append((name, *reading, rise, *vowel_cells))
        met += [is_reading_met, is_vowel_met]
    scored = syllables_scored(repeated)
    rows.append((f"“pa-pa-pa” as a reading, {len(repeated)} times", scored, *[""] * 6))
    headings = [
        f"scored, of {len(read)}",
        "AUC",
        "patients cleared",
        "healthy flagged",
        "everyday pitch spread",
    ]
    print_table(["disturbance", *headings, f"vowels with shimmer, of {len(held)}", "vowels wrong"], rows)
    finish(all(met) and scored <= MAX_WRONG_SHARE * len(repeated))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
