"""Each measure's test-retest reliability and minimal detectable change, from repeated takes.

    python -m benchmarks.change_reliability

Reliability is ICC(1,1) of a one-way analysis of variance. The standard error of measurement (SEM) is the SD
within a person. The target is missed if `laughline.analysis.reliability` no longer holds these figures.
"""

import csv
import math
import sys
from collections import defaultdict
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.tables import finish, print_table
from laughline import measure_laughs, measure_speech, measure_vowel
from laughline.analysis.reliability import RELIABILITY, Reliability
from laughline.audio.files import read_file
from laughline.data.records import MIN_EVENTS
from laughline.data.sounds import LAUGH, SPEECH, VOWEL
from tests.support.environment import shared_folder
from tests.support.telemonitoring import TELEMONITORED, weekly_sessions

MIN_PEOPLE = 15
TOLERANCE = 0.1  # of a kept SEM


def manifest(folder):
    with (shared_folder() / "data" / folder / "manifest.csv").open() as file:
        return [
            row | {"path": shared_folder() / "data" / folder / row["path"]} for row in csv.DictReader(file)
        ]


def halves(task, measure):
    """Return the measures of the two halves of each person's recording of a task."""
    paths = {row["subject"]: row["path"] for row in manifest("italian") if row["task"] == task}
    return [
        [measure(half).measures for half in np.array_split(read_file(path), 2)] for path in paths.values()
    ]


def laughs():
    """Return the measures of the first laugh in each of a person's bursts of amusement."""
    people = defaultdict(list)
    for row in manifest("bursts"):
        if (row["split"], row["emotion"]) == ("train", "amusement"):
            found = measure_laughs(np.pad(read_file(row["path"]), 8000))
            people[row["group"]] += [laugh.measures for laugh in found[:1]]
    return list(people.values())


def variance_components(groups):
    """Return the variance between groups and that within them. The groups may differ in size."""
    sizes, means = np.array([len(each) for each in groups]), np.array([np.mean(each) for each in groups])
    within = sum(len(each) * np.var(each) for each in groups) / (sizes - 1).sum()
    mean_square = sizes @ (means - np.average(means, weights=sizes)) ** 2 / (len(groups) - 1)
    usual_size = (sizes.sum() - sizes @ sizes / sizes.sum()) / (len(groups) - 1)
    return max(mean_square - within, 0) / usual_size, within


def in_one_sitting(people, names, averaged=1):
    """Return each measure's ICC, SEM and number of people, for a mean of `averaged` takes."""
    figures = {}
    for name in names:
        groups = [[take[name] for take in takes if take.get(name) is not None] for takes in people]
        groups = [group for group in groups if len(group) > 1]
        if len(groups) >= MIN_PEOPLE:
            between, within = variance_components(groups)
            error = within / averaged
            figures[name] = between / (between + error), math.sqrt(error), len(groups)
    return figures


def a_week_apart():
    """Return the same of each pair of sessions that follow each other within ten days."""
    people, figures = weekly_sessions(), {}
    for column, name in enumerate(TELEMONITORED):
        pairs = [
            values[[i, i + 1], column]
            for days, values in people
            for i, (day, next_day) in enumerate(pairwise(days))
            if next_day - day <= 10
        ]
        between, within = variance_components(pairs)
        figures[name] = between / (between + within), math.sqrt(within), len(people)
    return figures


def main():
    sustained = [name for name in VOWEL.watched if name != "phonation_s"]  # the recordings were cut to 10 s
    found = [
        (VOWEL, in_one_sitting(halves("vowel_a", measure_vowel), sustained) | a_week_apart()),
        (SPEECH, in_one_sitting(halves("reading", measure_speech), SPEECH.watched)),
        (LAUGH, in_one_sitting(laughs(), LAUGH.watched, averaged=MIN_EVENTS)),
    ]
    rows, is_kept = [], True
    for sound, measures in found:
        for name, figures in measures.items():
            each, measure = Reliability(*figures, repeats=""), sound.measures[name]
            change = f"{each.minimal_detectable_change:.3g} {measure.sign}".strip()
            rows.append((f"{measure.label}, {sound.name}", f"{each.icc:.2f}", change))
            kept = RELIABILITY.get((sound.name, name))
            if kept is None or not math.isclose(kept.sem, each.sem, rel_tol=TOLERANCE):
                print(f"{sound.name}, {name} is now {each}", file=sys.stderr)
                is_kept = False
    print_table(["measure", "reliability", "minimal detectable change"], rows)
    finish(is_kept)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
