"""Cohorts that stand in for patients' laughs, of which none are public."""

import csv

import numpy as np

from laughline.audio.files import read_file
from laughline.spreadsheets.reading import read_table
from laughline_export.data.cohort import Cohort, Example, ModelInputs, Participant
from laughline_export.data.extraction import read_cohort
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import read_manifest
from laughline_export.data.simulation import SimulatedPerson, write_cohort


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def cohort_of(versions, labels, subjects=None, kind="laugh", **columns):
    """`versions` is (examples, 1 + copies, inputs). `columns` hold a field of Person for each one."""
    subjects = range(len(labels)) if subjects is None else subjects
    persons = [
        Participant(f"{subject:03}", int(label), **{name: values[n] for name, values in columns.items()})
        for n, (subject, label) in enumerate(zip(subjects, labels, strict=True))
    ]
    examples = [Example(own[0], copies=list(own[1:])) for own in versions]
    inputs = ModelInputs(kind, "take", {}, list(map(str, range(versions.shape[2]))))
    return Cohort(inputs, list(zip(persons, examples, strict=True)))


def read_laughs(manifest, elicitation=None, **reader):
    return read_cohort(
        read_manifest(manifest).of_sound("laugh").of_one("elicitation", elicitation), LaughReader(**reader)
    )


def synthetic_laugh(seed=0, notes=6):
    """Return voiced notes about 0.2 s apart, in a voice that follows the seed."""
    rng = np.random.default_rng(seed)
    time = np.arange(round(16_000 * rng.uniform(0.18, 0.24))) / 16_000
    pitch, slope = rng.uniform(150, 350), rng.uniform(1.5, 2.5)
    voice = sum(np.sin(2 * np.pi * pitch * k * time) / k**slope for k in range(1, 20))
    note = voice * np.exp(-(((time - 0.06) / 0.03) ** 2))
    return np.concatenate([0.2 * note * rng.uniform(0.6, 1) for _ in range(notes)]).astype(np.float32)


def synthetic_cohort(folder, people=12, laughs=2):
    cohort = [(SimulatedPerson(synthetic_laugh(n), n, n % 2 == 1), n % 2 == 1) for n in range(people)]
    return write_cohort(folder, cohort, laughs=laughs)


def real_laughs(shared):
    """Return up to 4 s of one laugh from each source in the training split."""
    folder = shared / "data/laughs"
    with (folder / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if (row["split"], row["label"]) == ("train", "laugh")]
    return [read_file(folder / row["path"])[:64_000] for row in {row["group"]: row for row in rows}.values()]


def laugh_cohort(folder, sources, *, planted, people=40, laughs=3, seed=0):
    """Give each person near-copies of one real laugh and a random label; `planted` alters the patients'."""
    labels = np.random.default_rng(seed).permutation(people) % 2 == 1
    cohort = [
        (SimulatedPerson(sources[n % len(sources)], n, planted and label), label)
        for n, label in enumerate(labels)
    ]
    return write_cohort(folder, cohort, laughs=laughs, seed=seed)


def vowel_manifest(shared, path):
    """List the real patients' and controls' vowels as though they were cut laughs."""
    folder = shared / "data/vowels"
    table = read_table(folder / "Demographics_age_sex.xlsx", ["Sample ID", "Label", "Age", "Sex"])
    people = zip(*map(table.text, ["Sample ID", "Label", "Age", "Sex"]), strict=True)
    rows = [[next(folder.glob(f"*/{person[0]}.wav")), *person, "stand-in"] for person in people]
    return write_table(path, [["path", "subject", "label", "age", "sex", "label_origin"], *rows])
