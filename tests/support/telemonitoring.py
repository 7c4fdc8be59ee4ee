"""Six months of weekly vowels from 42 patients (Tsanas and Little), as their own program measured them."""

import csv
from collections import defaultdict

import numpy as np

from tests.support.environment import shared_folder

# Our name of each measure, with their column and the factor that gives our unit.
TELEMONITORED = {
    "jitter_local_percent": ("Jitter(%)", 100),
    "shimmer_local_percent": ("Shimmer", 100),
    "hnr_db": ("HNR", 1),
}
_TAKES = 3  # as in a guided check


def weekly_sessions():
    """Return each patient's days, and their (days, measures) means of the day's first three takes."""
    takes = defaultdict(lambda: defaultdict(list))
    with (shared_folder() / "data/tables/parkinsons_updrs.data").open() as file:
        for row in csv.DictReader(file):
            values = [float(row[column]) * factor for column, factor in TELEMONITORED.values()]
            takes[row["subject#"]][int(float(row["test_time"]) // 1)].append(values)
    return [
        (np.array(sorted(days)), np.array([np.mean(days[day][:_TAKES], axis=0) for day in sorted(days)]))
        for days in takes.values()
    ]
