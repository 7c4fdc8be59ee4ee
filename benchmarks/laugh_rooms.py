"""Whether a laugh model that learnt from close laughs holds across a room.

python -m benchmarks.laugh_rooms [--weakening NAME] [--split train] [--no-scan] [--no-audio]

Half of 80 people are weakened by a program, and `train laugh` learns from them with its default options.
Other people are then heard both healthy and weakened: close by, and each through one impulse response
from another home, with white noise 20 dB under the voice. A person is flagged by their mean score. Cut
laughs are scored as `measure` does it, and the detector's as `scan` does. `--split train` keeps the test
split unseen while the method is being changed. `--no-audio` trains from what a device keeps of each
laugh for a study, as a pilot does from its database.
"""

import argparse
import csv
import os
from collections import defaultdict
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.tables import finish, print_table
from benchmarks.weakening import WEAKENINGS
from laughline.audio import SAMPLE_RATE
from laughline.audio.files import read_file
from laughline.device.checks.saving import stored_features
from laughline.features.settings import CepstralSettings
from laughline.models.model import Model
from laughline.pipeline import Pipeline
from laughline.screening.screener import Screener
from laughline_export.augment import active_rms, apply_impulse_response
from laughline_export.data.cohort import Cohort
from laughline_export.data.extraction import scorable
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import read_manifest
from laughline_export.data.readers import COPIES, READERS, ReaderOptions
from laughline_export.data.responses import read_responses
from laughline_export.data.simulation import write_wav
from laughline_export.parallel import workers
from laughline_export.screening.plan import TrainingPlan
from laughline_export.screening.train import train_model
from tests.support.cohorts import write_table
from tests.support.environment import shared_folder
from tests.support.in_process import run

COHORT, NEW_PEOPLE, SNR_DB = 80, 70, 20
LEAST_WEAKENED, LEAST_SCORED = 0.70, 0.5
MOST_HEALTHY = {"close": 0.15, "across a room": 0.25}


def amusement(split):
    """Return each person's bursts of amusement."""
    folder, people = shared_folder() / "data/bursts", defaultdict(list)
    with (folder / "manifest.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if (row["split"], row["emotion"]) == (split, "amusement"):
                people[row["group"]].append(read_file(folder / row["path"]))
    return people


def write_cohort(people, weaken, folder, rng):
    rows = [["path", "subject", "label", "label_origin"]]
    for number, laughs in enumerate(people):
        for take, laugh in enumerate(laughs):
            write_wav(folder / (name := f"{number}-{take}.wav"), weaken(laugh, rng) if number % 2 else laugh)
            rows.append([name, number, "pd" if number % 2 else "control", "simulated"])
    return write_table(folder / "cohort.csv", rows)


def train(manifest, out):
    run("train", "laugh", manifest, "--out", out, "--jobs", 1)
    return Model(out)


def train_without_audio(manifest, out):
    device, rows = Pipeline(None, cepstral=[CepstralSettings()]), []
    reader = LaughReader(copies=COPIES["laugh"], prosody=True)
    for recording in read_manifest(manifest).recordings:
        for laugh in device.hear_file(recording.path).observations:
            rows.append((recording, reader.stored(laugh.measures, stored_features(laugh))))
    with workers(1):
        return train_model(scorable(Cohort(reader.inputs, rows, origin="simulated")), TrainingPlan(), out)


def across_a_room(laugh, response, rng):
    heard = apply_impulse_response(np.pad(laugh, SAMPLE_RATE // 2), response)
    heard += rng.standard_normal(len(heard), np.float32) * active_rms(heard) * 10 ** (-SNR_DB / 20)
    return heard * min(1, 0.9 / np.abs(heard).max())


def scorers(model, *, scan):
    """Return the ways to get a recording's scores, by name."""
    reader, screener = READERS["laugh"](ReaderOptions(None, "cut", model)), Screener(model, named=True)
    pipeline = Pipeline(None, [model])

    def measured(path):
        return [screener.score(each.inputs.copy, each.problem, each.setting) for each in reader(path)]

    def scanned(path):
        return [each.score for each in pipeline.hear_file(path).observations]

    return {"measure": measured, "scan": scanned} if scan else {"measure": measured}


def hear(people, weaken, responses, ways, path, rng):
    """Return each person's scores, by way, place and whether they were weakened."""
    found = defaultdict(lambda: [[] for _ in people])
    for number, laughs in enumerate(people):
        for is_weakened, laugh in [(each, laugh) for each in (False, True) for laugh in laughs]:
            close = weaken(laugh, rng) if is_weakened else laugh
            far = across_a_room(close, responses[number % len(responses)], rng)
            for place, samples in zip(MOST_HEALTHY, (close, far), strict=True):
                write_wav(path, samples)
                for way, scores in ways.items():
                    found[way, place, is_weakened][number] += scores(path)
    return found


def flagged(people, threshold, place, is_weakened):
    """Return the share of the scored people who are flagged, in words, and whether it reaches its target."""
    values = [[score.value for score in own if score.value is not None] for own in people]
    flags = [np.mean(own) >= threshold for own in values if own]
    share = np.mean(flags) if flags else np.nan
    is_right = share >= LEAST_WEAKENED if is_weakened else share <= MOST_HEALTHY[place]
    return f"{share:.0%} of {len(flags)}", is_right and len(flags) > LEAST_SCORED * len(people)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weakening", choices=[each.__name__ for each in WEAKENINGS])
    parser.add_argument("--split", choices=["test", "train"], default="test")
    parser.add_argument("--no-scan", action="store_true")
    parser.add_argument("--no-audio", action="store_true")
    options = parser.parse_args()
    known = list(amusement("train").values())
    new = known[COHORT:] if options.split == "train" else list(amusement("test").values())
    responses, reached = read_responses(shared_folder() / "data/rooms" / options.split), []
    rows, columns = [], list(product(MOST_HEALTHY, (False, True)))
    for weaken in (each for each in WEAKENINGS if options.weakening in (None, each.__name__)):
        with TemporaryDirectory() as scratch:
            os.environ["XDG_CACHE_HOME"], folder, rng = scratch, Path(scratch), np.random.default_rng(0)
            manifest = write_cohort(known[:COHORT], weaken, folder, rng)
            model = (train_without_audio if options.no_audio else train)(manifest, folder / "model")
            ways = scorers(model, scan=not options.no_scan)
            found = hear(new[:NEW_PEOPLE], weaken, responses, ways, folder / "new.wav", rng)
        for way in ways:
            cells = [flagged(found[way, *column], model.card.threshold, *column) for column in columns]
            rows.append([f"{weaken.__name__.replace('_', ' ')}, by `{way}`", *(text for text, _ in cells)])
            reached += [is_reached for _, is_reached in cells]
    headings = [f"{'weakened' if is_weakened else 'healthy'}, {place}" for place, is_weakened in columns]
    print_table(["people flagged", *headings], rows)
    finish(all(reached))


if __name__ == "__main__":
    main()
