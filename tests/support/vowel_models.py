"""Vowel models to test with, since none ships."""

from pathlib import Path

from laughline_export.data.extraction import read_cohort
from laughline_export.data.telephone import read_corpus
from laughline_export.data.vowels import VowelReader
from laughline_export.screening.plan import TrainingPlan
from laughline_export.screening.train import train_model

# Small ones with the telephone model's card, which make_vowel_models.py wrote under each release.
RELEASED = Path(__file__).parents[1] / "released/vowel_models"
UNVALIDATED_MODEL = RELEASED / "format_2"


def corpus_model(shared, directory, *, copies, **plan):
    """Train a model on the real vowels, as a site would on its own."""
    cohort = read_cohort(read_corpus(shared / "data/vowels", "real"), VowelReader(copies))
    return train_model(cohort, TrainingPlan(repeats=1, permutations=19, **plan), directory)
