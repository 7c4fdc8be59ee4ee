"""The figures that training measured, and wrote into a shipped model's card.

python -m benchmarks.cards speech|voice
"""

import sys
from collections import defaultdict

import numpy as np

from benchmarks.tables import auc_text, print_table
from laughline.models.model import Model
from laughline.models.registry import SHIPPED

_CONDITIONS = {
    "as_recorded": "as recorded",
    "rooms": "across real rooms",
    "background_swapped": "with the other group's background",
}


def speech(card):
    figures = card.validations[0].evaluation

    def auc(task, condition):
        found = figures["conditions"][f"{task}, {condition}"]
        return f"{auc_text(found)}, {found['people']} people"

    print_table(
        ["AUC", "reading", "phrases"],
        [(name, auc("reading", key), auc("phrases", key)) for key, name in _CONDITIONS.items()],
    )
    patients, controls = figures["patients"], figures["people"] - figures["patients"]
    print_table(
        ["at the shipped cut-off", "flagged"],
        [
            ("patients who read its text", f"{figures['sensitivity']:.0%} of {patients}"),
            ("healthy people who read its text", f"{1 - figures['specificity']:.0%} of {controls}"),
            *(
                (name, "{share:.0%} of {recordings}".format(**found))
                for name, found in figures["healthy_flagged"].items()
            ),
        ],
    )


def voice(card):
    figures, settings = card.evaluation, defaultdict(list)
    for trial in figures["trials"]:
        settings[f"{trial['kind']}, {trial['setting']}"].append(trial)

    def share(trials, name):
        shares, people = [trial[name] for trial in trials], [trial["people"] for trial in trials]
        spread = f" ({min(shares):.1%}–{max(shares):.1%})" if len(trials) > 1 else ""
        return f"{np.average(shares, weights=people):.1%}{spread}"

    print_table(
        ["sound", "own kept", "others' taken"],
        [(name, share(trials, "kept"), share(trials, "mistaken")) for name, trials in settings.items()],
    )
    print_table(
        ["pairs and checks", "result"],
        [
            (
                "prints that take over 25% of one other's speech",
                "{bad_pairs} of {pairs} pairs".format(**figures),
            ),
            ("own readings that match", f"{figures['own_readings_matched']:.0%}"),
            ("others' readings that match", f"{figures['wrong_readings_matched']:.0%}"),
        ],
    )


if __name__ == "__main__":
    kind = sys.argv[1]
    {"speech": speech, "voice": voice}[kind](Model(SHIPPED / kind).card)
