import re

from laughline.scoring.card import read_card
from tests.support.in_process import run


def test_the_rehearsal_goes_from_training_to_scored_aggregates_and_is_marked_simulated(tmp_path):
    printed = run("demo", "--screening", "--out", tmp_path)
    scores = dict(re.findall(r"Simulated (\w+): simulated score (\S+) \(.*n = \d+", printed))
    assert float(scores["control"]) < float(scores["patient"])
    assert read_card(tmp_path / "simulated-model").labels == "simulated"
    assert all(path.name.startswith("simulated") for path in tmp_path.iterdir())
