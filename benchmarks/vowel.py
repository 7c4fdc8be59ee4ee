"""A vowel's measures: their values beside Praat's, and how far a room's noise and a codec move them.

    python -m benchmarks.vowel

The exit status is 1 if a target is missed.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soxr
from threadpoolctl import threadpool_limits

from laughline.audio.files import read_file
from laughline.data.measures import PLAIN_MEASURES
from laughline.features.signals import band_pass
from laughline.features.vowel.inputs import model_inputs
from laughline.features.vowel.measures import measure
from laughline.features.vowel.noise import MIN_SCORED_SNR_DB, withheld
from laughline.features.vowel.phonation import analyse
from tests.support.environment import shared_folder
from tests.support.praat import agreement, praat_measures
from tests.support.sounds import write_audio
from tests.support.vowel_models import corpus_model
from tests.support.vowels import RATE, corpus, corpus_files

SNRS_DB = (35, 30, 25, 20, 14)


def beside_praat(shared):
    ours = [measure(analyse(samples).phonation) for samples in corpus(shared)]
    found = agreement(ours, [praat_measures(path) for path in corpus_files(shared)])
    within = np.mean(np.abs(found["f0_hz"][1] - 1) < 0.02)
    print(f"Pitch is within 2% of Praat's on {within:.1%} of {len(ours)} recordings")
    for name, (correlation, ratios) in found.items():
        print(f"  {name:<24}rank correlation {correlation:.3f}   median ratio {np.median(ratios):.2f}")
    return within >= 0.95 and min(each for each, _ in found.values()) >= 0.9


def through_aac(samples):
    with tempfile.TemporaryDirectory() as folder:
        return read_file(
            write_audio(
                Path(folder, "a.m4a"), soxr.resample(samples, RATE, 48_000), 48_000, "aac", bit_rate=32_000
            )
        )


def steadiness(takes, model):
    """Print each measure's median shift in SDs between people, with a * where it is withheld."""
    names, rng = [each.name for each in PLAIN_MEASURES if each.name != "snr_db"], np.random.default_rng(0)

    def row(samples):
        phonation = analyse(samples.astype(np.float32)).phonation
        measures, inputs = measure(phonation), model_inputs(phonation)
        return [
            *(measures[name] for name in names),
            model.score(inputs) if np.isfinite(inputs).all() else None,
        ]

    def versions(take):
        clean = np.pad(take, RATE // 2)
        noise = rng.normal(size=len(clean))
        noise *= take.std() / band_pass(noise, 200, 3600).std()
        return [clean, *(clean + noise * 10 ** (-snr_db / 20) for snr_db in SNRS_DB), through_aac(clean)]

    values = np.array([list(map(row, versions(take))) for take in takes], float)
    changes = values[:, 1:] - values[:, :1]
    shifts = np.nanmedian(changes, axis=0) / (
        np.ptp(np.nanpercentile(values[:, 0], [16, 84], axis=0), axis=0) / 2
    )
    hidden = [*(withheld(snr_db, is_lossy=False) for snr_db in SNRS_DB), withheld(np.inf, is_lossy=True)]
    is_given = np.array([[name not in each for name in names] for each in hidden])
    print(f"{len(takes)} takes".ljust(28) + "".join(f"{snr_db:>4} dB " for snr_db in SNRS_DB) + "    AAC")
    for name, each, given in zip(names, shifts.T, is_given.T, strict=False):
        print(
            f"  {name:<26}"
            + "".join(f"{shift:7.2f}{' ' if ok else '*'}" for shift, ok in zip(each, given, strict=True))
        )
    moves = np.nanpercentile(np.abs(changes[:, :, -1]), 90, axis=0)
    print(f"  {'score, 90th percentile':<26}" + "".join(f"{move:7.2f} " for move in moves))
    return np.abs(shifts[:, :-1][is_given]).max() < 0.4 and moves[SNRS_DB.index(MIN_SCORED_SNR_DB)] < 0.1


def main():
    shared = shared_folder()
    with tempfile.TemporaryDirectory() as folder:
        model = corpus_model(shared, Path(folder), copies=8)
    # The limits were set on every third take from the first, so these are others.
    others = [samples[: 7 * RATE // 2] for samples in corpus(shared)[1::3]]
    return all([beside_praat(shared), steadiness(others, model)])


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(0 if main() else 1)
