"""Which laughs are fit to score or to learn from."""

from laughline.data.problems import laugh_problem
from laughline.detect.measures import LaughMeasures


def find_problem(measures: LaughMeasures) -> str | None:
    return laugh_problem(measures.duration_s, measures.level_db, measures.clipped_share)
