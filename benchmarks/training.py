"""What training, validation and the studies cost, through the command line, with an empty feature cache.

    python -m benchmarks.training [JOB...] [--people 20 200] [--against CLONE] [-- OPTION...]

This runs a part of `python -m benchmarks.speed training`. The people are made from real recordings, each at
a speed of their own. `--against` runs each job in another clone of Laughline too, and says whether the two
give the same figures. Options after `--` go to every command.
"""

import argparse
import json
import math
import sys
from os import pathsep
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import matplotlib
import soxr

from benchmarks.speed.table import CLI, HEADER, Row, line
from benchmarks.speed.timing import process
from laughline.audio.files import read_file
from laughline_export.data.simulation import write_wav
from laughline_export.data.telephone import read_corpus
from laughline_export.speech.recordings import manifest
from tests.support.cohorts import laugh_cohort, real_laughs, write_table
from tests.support.environment import shared_folder

# job: its command, and its input
JOBS = {
    "train-laugh": ("train laugh", "laugh"),
    "train-vowel": ("train vowel", "vowel"),
    "train-speech": ("train speech", "speech"),
    "validate": ("validate --model speech", "speech"),
    "study-laugh": ("study laugh", "laugh"),
    "study-vowel": ("study vowel", "table"),
}
PEOPLE = (20, 200)
_TABLE_PEOPLE = 80
_ROUNDING = 1.5e-4  # a card keeps four decimals


def cohort(kind, people, folder):
    """Return the input of that kind, which is written on first use."""
    data, folder = shared_folder() / "data", folder / f"{kind}-{people}"
    if kind == "table":
        return data / "tables/ReplicatedAcousticFeatures-ParkinsonDatabase.csv"
    if written := next(folder.glob("*.csv"), None):
        return written
    if kind == "laugh":
        return laugh_cohort(folder, real_laughs(shared_folder()), planted=True, people=people)
    if kind == "vowel":
        sources = [(each.path, each.label) for each in read_corpus(data / "vowels", "real").recordings]
    else:
        rows = manifest(data / "italian", task="phrases")
        sources = [(Path(row["path"]), int(row["label"] == "pd")) for row in rows]
    folder.mkdir(exist_ok=True)
    rows = [["path", "subject", "label", "label_origin"]]
    for person in range(people):
        alike = [path for path, label in sources if label == person % 2]
        samples = read_file(alike[person // 2 % len(alike)]) / 2  # resampling overshoots full scale
        write_wav(folder / f"{person}.wav", soxr.resample(samples, 16_000, 15_200 + 1600 * person / people))
        rows.append([f"{person}.wav", person, person % 2, "simulated"])
    return write_table(folder / "manifest.csv", rows)


def run(command, source, folder, clone=None, options=()):
    """Run a job in one process. Return its cost, and the figures of its report or else of its card."""
    out = Path(mkdtemp(dir=folder))
    settings = [f"XDG_CACHE_HOME={out}", f"MPLCONFIGDIR={matplotlib.get_cachedir()}"]  # which lists the fonts
    if clone:
        settings += [
            "PYTHONPATH=" + pathsep.join(str(clone.resolve() / p) for p in ("agent", "export", "models"))
        ]
    arguments = [*command.split(), source, "--out", out, "--jobs", 1, *options]
    cost = process(*settings, sys.executable, "-m", "laughline", *arguments, python="/usr/bin/env")()
    if (results := out / "results.json").exists():
        return cost, json.loads(results.read_text())
    card = json.loads((out / "card.json").read_text())
    return cost, {name: card[name] for name in ("evaluation", "threshold", "domain")}


def numbers(results, path=()):
    """Yield each number in a JSON document, with the keys that lead to it."""
    if isinstance(results, dict | list):
        for key, value in results.items() if isinstance(results, dict) else enumerate(results):
            yield from numbers(value, (*path, key))
    elif isinstance(results, int | float):
        yield path, results


def agreement(ours, theirs):
    """Return whether two results have the same numbers, to rounding, and that in words."""
    ours, theirs = dict(numbers(ours)), dict(numbers(theirs))
    gaps = {path: abs(ours.get(path, math.inf) - theirs.get(path, math.inf)) for path in ours | theirs}
    if differing := sum(gap > _ROUNDING for gap in gaps.values()):
        worst = max(gaps, key=gaps.get)
        where = ".".join(map(str, worst))
        return False, f"{differing} of {len(gaps)} figures differ, `{where}` by {gaps[worst]:.2g}"
    return True, f"all {len(gaps)} figures agree"


def rows(folder, against, jobs=tuple(JOBS), sizes=PEOPLE, options=()):
    for command, kind in map(JOBS.get, jobs):
        for people in [_TABLE_PEOPLE] if kind == "table" else sizes:
            source = cohort(kind, people, folder)
            cost, figures = run(command, source, folder, None, options)
            has_target = kind == "table" or (people == PEOPLE[-1] and command != "study laugh")
            row = Row(f"`{command}`", CLI, f"{people} people", cost, max_ratio=0.5 if has_target else None)
            if against:
                try:
                    theirs, their_figures = run(command, source, folder, against, options)
                except SystemExit:
                    row = row._replace(peer="the other clone, which failed")
                else:
                    agrees, words = agreement(figures, their_figures)
                    row = row._replace(theirs=theirs, peer=f"the other clone: {words}", agrees=agrees)
            yield row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", default=list(JOBS), metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--people", type=int, nargs="+", default=PEOPLE)
    parser.add_argument("--against", type=Path, metavar="CLONE")
    given = [*sys.argv[1:], "--"]
    chosen, options = parser.parse_args(given[: given.index("--")]), given[given.index("--") + 1 : -1]
    if unknown := set(chosen.jobs) - set(JOBS):
        parser.error(f"there is no job called {min(unknown)}")
    print(HEADER)
    with TemporaryDirectory() as folder:
        for row in rows(Path(folder), chosen.against, chosen.jobs, chosen.people, options):
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
