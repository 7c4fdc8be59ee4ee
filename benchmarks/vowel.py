"""A vowel's measures: their values beside Praat's, and how far a room's noise and a codec move them.

python -m benchmarks.vowel
"""

import tempfile
from pathlib import Path

import numpy as np
import soxr
from threadpoolctl import threadpool_limits

from benchmarks.tables import finish, print_table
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
    lowest = min(correlation for correlation, _ in found.values())
    rows = [
        ("pitch within 2% of Praat's", f"{within:.0%} of {len(ours)}"),
        (f"the lowest rank correlation with Praat, of {len(found)} measures", f"{lowest:.2f}"),
    ]
    return rows, within >= 0.95 and lowest >= 0.9


def through_aac(samples):
    with tempfile.TemporaryDirectory() as folder:
        return read_file(
            write_audio(
                Path(folder, "a.m4a"), soxr.resample(samples, RATE, 48_000), 48_000, "aac", bit_rate=32_000
            )
        )


def steadiness(takes, model):
    """Return the table's rows, and whether they are in bounds. A shift is a median, in SDs between people."""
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
    largest = np.abs(shifts[:, :-1][is_given]).max()
    moves = np.nanpercentile(np.abs(changes[:, :, -1]), 90, axis=0)
    in_noise = moves[SNRS_DB.index(MIN_SCORED_SNR_DB)]
    rows = [
        ("the largest shift of a measure that is given, in noise or as AAC", f"{largest:.2f} SD"),
        (f"one score in ten moves this far with noise {MIN_SCORED_SNR_DB} dB under", f"{in_noise:.2f}"),
        ("the same, as AAC at 32 kb/s", f"{moves[-1]:.2f}"),
    ]
    return rows, largest < 0.4 and in_noise < 0.1


def main():
    shared = shared_folder()
    with tempfile.TemporaryDirectory() as folder:
        model = corpus_model(shared, Path(folder), copies=8)
    # The limits were set on every third take from the first, so these are others.
    others = [samples[: 7 * RATE // 2] for samples in corpus(shared)[1::3]]
    (praat_rows, agrees), (noise_rows, is_steady) = beside_praat(shared), steadiness(others, model)
    print_table(["check", "result"], praat_rows + noise_rows)
    finish(agrees and is_steady)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
