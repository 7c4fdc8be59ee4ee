"""What `study vowel` and `study updrs` find on the public tables.

python -m benchmarks.vowel_paper
"""

import json
from tempfile import TemporaryDirectory

from benchmarks.tables import auc_text, print_table
from tests.support.environment import shared_folder
from tests.support.in_process import run

_ESTIMATES = {
    "paper_protocol": "the paper's protocol, which picks seven predictors on everyone",
    "shuffled": "the same, with the diagnoses shuffled",
    "nested": "seven predictors, picked without those who are tested",
    "best_nested": "predictors and learners, picked without those who are tested",
    "paper_seven": "the seven predictors that the paper lists",
}
_GUESSES = {
    "mean": "the other patients' mean",
    "voice": "the voice alone",
    "first_visit_and_drift": "the first visit, plus the others' mean change",
    "first_visit_and_voice": "the first visit, plus the change in the voice",
}


def study(kind, table):
    with TemporaryDirectory() as out:
        return json.loads(run("study", kind, shared_folder() / "data/tables" / table, "--out", out, "--json"))


def main():
    found = study("vowel", "ReplicatedAcousticFeatures-ParkinsonDatabase.csv")
    print_table(["estimate", "AUC"], [(name, auc_text(found[key])) for key, name in _ESTIMATES.items()])
    found = study("updrs", "parkinsons_updrs.data")
    print_table(
        ["mean error of", "motor UPDRS", "total UPDRS"],
        [
            (name, *(f"{found[part]['errors'][key]['mae']:.1f}" for part in ("motor", "total")))
            for key, name in _GUESSES.items()
        ],
    )


if __name__ == "__main__":
    main()
