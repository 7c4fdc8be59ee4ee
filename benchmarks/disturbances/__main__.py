"""Every disturbance, over readings, everyday talk and vowels: what is refused, and what is given but wrong.

    python -m benchmarks.disturbances [WORD...]

Words choose the disturbances whose names hold them. The exit status is 1 if a target is missed.
Limits are set on half of the people, under sounds from the training splits. Brackets count the other half.
"""

import sys
from collections import Counter

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.disturbances.sounds import disturbances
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


def is_held_out(rows):
    """Mark every second person of each group and sex. Their recordings set no limit."""
    everyone = manifest(shared_folder() / "data/italian")
    people = sorted({(row["label"], row["sex"], row["subject"]) for row in everyone})
    return np.isin([row["subject"] for row in rows], [subject for _, _, subject in people[1::2]])


def count(is_counted, held_out):
    return f"{is_counted.sum():4} ({is_counted[held_out].sum():2})"


def refusals(observations):
    return dict(Counter(each.problem for each in observations if each.problem))


def values(measures, name):
    return np.array([each.get(name) for each in measures], float)


def readings(rows, recordings, chosen):
    screener, is_patient = find_screener("speech", None), np.array([row["label"] == "pd" for row in rows])
    held_out = is_held_out(rows)
    print(
        f"{len(rows)} ({held_out.sum()}) readings: AUC, scored, flagged patients cleared and kept, "
        "healthy people newly flagged"
    )
    for name, disturb in chosen.items():
        found = [speech.observe([samples], screener) for samples in disturbed(recordings, disturb)]
        scores = np.array([each.score.value for each in found], float)
        if name == "as recorded":
            was_flagged = scores >= CUT_OFF
        scored, flagged = np.isfinite(scores), was_flagged & is_patient
        auc = roc_auc_score(is_patient[scored], scores[scored]) if len({*is_patient[scored]}) == 2 else np.nan
        cleared, kept = flagged & (scores < CUT_OFF), flagged & (scores >= CUT_OFF)
        alarms = ~was_flagged & ~is_patient & (scores >= CUT_OFF)
        counts = [count(each, held_out) for each in (scored, cleared, kept, alarms)]
        print(f"  {name:<26}{auc:5.2f}", *counts, refusals(found))
        yield cleared.sum() <= MAX_WRONG_SHARE * flagged.sum()
        yield name in DAMAGED or scored.mean() >= MIN_SCORED_SHARE
        yield name not in CLEAN or auc >= MIN_CLEAN_AUC


def everyday_talk(recordings, chosen):
    stretches = [samples[10 * SAMPLE_RATE : 20 * SAMPLE_RATE] for samples in recordings]
    print(f"{len(stretches)} stretches of 10 s: measured, and the median and largest rise of pitch spread")
    for name, disturb in chosen.items():
        found = [TalkSampler().measure(samples) for samples in disturbed(stretches, disturb)]
        spreads = values(found, "f0_sd_semitones")
        if name == "as recorded":
            clean = spreads
        rises = (spreads / clean - 1)[np.isfinite(spreads + clean)]
        summary = f"{np.median(rises):+6.0%}{rises.max():+7.0%}" if len(rises) else ""
        print(f"  {name:<26}{np.isfinite(spreads).sum():3}{summary}")


def held_vowel(row):
    """Return up to five seconds of a vowel, after a second of a quiet room."""
    samples = audio(row)[: 5 * SAMPLE_RATE]
    room = np.random.default_rng(0).normal(0, 0.003 * active_rms(samples), SAMPLE_RATE)
    return np.concatenate([room, samples], dtype=np.float32)


def vowels(rows, chosen):
    recordings, held_out = list(map(held_vowel, rows)), is_held_out(rows)
    print(f"{len(rows)} ({held_out.sum()}) vowels: given with shimmer, and with it off by 30% or pitch by 5%")
    for name, disturb in chosen.items():
        found = [vowel.observe(samples, Screener()) for samples in disturbed(recordings, disturb)]
        given = [{} if each.problem else each.measures for each in found]
        shimmer, pitch = values(given, "shimmer_local_percent"), values(given, "f0_hz")
        if name == "as recorded":
            clean_shimmer, clean_pitch = shimmer, pitch
        wrong = (np.abs(shimmer / clean_shimmer - 1) > 0.3) | (np.abs(pitch / clean_pitch - 1) > 0.05)
        print(f"  {name:<26}", count(np.isfinite(shimmer), held_out), count(wrong, held_out), refusals(found))
        yield wrong.sum() <= MAX_WRONG_SHARE * len(recordings)


def syllables(rows):
    screener = find_screener("speech", None)
    found = [speech.observe([np.resize(audio(row), 30 * SAMPLE_RATE)], screener) for row in rows]
    scored = sum(each.score.value is not None for each in found)
    print(f"{len(rows)} times “pa-pa-pa” for 30 s, given as a reading: {scored} scored", refusals(found))
    return scored <= MAX_WRONG_SHARE * len(rows)


def main(words):
    data = shared_folder() / "data"
    chosen = {
        name: disturb
        for name, disturb in disturbances(data).items()
        if name == "as recorded" or not words or any(word in name for word in words)
    }
    rows = manifest(data / "italian", task="reading")
    recordings = list(map(audio, rows))
    met = list(readings(rows, recordings, chosen))
    everyday_talk(recordings, chosen)
    met += vowels(manifest(data / "italian", task="vowel_a"), chosen)
    met.append(syllables(manifest(data / "italian", task="syllables_pa")))
    return all(met)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(0 if main(sys.argv[1:]) else 1)
