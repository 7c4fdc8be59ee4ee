"""How well repeated syllables are measured, and what else is taken for them.

The Italian speakers repeat “pa” once or twice a second. For a test's usual pace, each one's own “pa” is
repeated at known moments, four to seven times a second.
"""

import numpy as np
import parselmouth

from benchmarks.tables import print_table
from laughline.audio import SAMPLE_RATE, Samples
from laughline.features.syllables import measure_syllables
from laughline_export.augment import add_noise, apply_impulse_response
from laughline_export.speech.recordings import audio, manifest
from tests.support.environment import shared_folder
from tests.support.speech import repeated

Known = tuple[Samples, float, float]  # a take, its rate in Hz, and its intervals' SD in ms


def praat_onsets_s(samples: Samples) -> list[float]:
    """Return where Praat finds each sound to start, but for one that the file's start cuts."""
    call = parselmouth.praat.call
    sound = parselmouth.Sound(samples.astype(float), SAMPLE_RATE)
    grid = call(sound, "To TextGrid (silences)", 100, 0, -18, 0.05, 0.06, "", "sound")
    numbers = range(2, call(grid, "Get number of intervals", 1) + 1)
    sounding = [number for number in numbers if call(grid, "Get label of interval", 1, number)]
    return [call(grid, "Get start time of interval", 1, number) for number in sounding]


def counts(takes: list[Known]) -> tuple[str, int, int]:
    found = [(measure_syllables(samples).measures, rate, sd) for samples, rate, sd in takes]
    given = [each for each in found if each[0]["syllable_rate_hz"] is not None]
    rate_errors = np.abs([measures["syllable_rate_hz"] / rate - 1 for measures, rate, _ in given])
    sd_errors = np.abs([measures["syllable_sd_ms"] - sd for measures, _, sd in given])
    return f"{len(given)} of {len(takes)}", np.sum(rate_errors < 0.05), np.sum(sd_errors > 10)


def main() -> None:
    data, rng = shared_folder() / "data", np.random.default_rng(0)
    rows = manifest(data / "italian", task="syllables_pa")
    responses = [audio(row) for row in manifest(data / "rooms", split="test")]
    slow, fast, table = [], [], []
    for number, samples in enumerate(map(audio, rows)):
        onsets = praat_onsets_s(samples)
        slow.append((samples, 1 / np.diff(onsets).mean(), 1000 * np.diff(onsets).std(ddof=1)))
        syllable = samples[round(onsets[1] * SAMPLE_RATE) :]
        take, intervals = repeated(syllable, rng.uniform(4, 7), rng.uniform(5, 25), seed=number)
        fast.append((take, 1 / intervals.mean(), 1000 * intervals.std(ddof=1)))
    for name, takes in (("as spoken, against Praat", slow), ("at a known fast pace", fast)):
        table.append((name, *counts(takes)))
        echoing = [
            apply_impulse_response(each[0], responses[n % len(responses)]) for n, each in enumerate(takes)
        ]
        noisy = [add_noise(samples, rng, snr_db=20) for samples in echoing]
        far = [(heard, *each[1:]) for heard, each in zip(noisy, takes, strict=True)]
        table.append(("the same, across real rooms", *counts(far)))
    for task, name in (("reading", "readings"), ("phrases", "phrases"), ("vowel_a", "held vowels")):
        others = [audio(row)[: 8 * SAMPLE_RATE] for row in manifest(data / "italian", task=task)]
        taken = sum(measure_syllables(samples).problem is None for samples in others)
        table.append((f"{name}, which should be refused", f"{taken} of {len(others)}", "", ""))
    print_table(["repeated syllables", "measured", "rate within 5%", "SD off by over 10 ms"], table)


if __name__ == "__main__":
    main()
