import re
from datetime import date

from laughline.data.records import Replay
from laughline.device.store.database import open_store
from laughline.device.store.tables import put, select
from laughline.models.card import read_card
from laughline_export.evaluation.assessment import caveats
from tests.support.in_process import run


def test_the_rehearsal_goes_from_training_to_scored_aggregates_and_is_marked_simulated(tmp_path):
    home, earlier = (
        tmp_path / "simulated-control-home",
        Replay(date(2020, 1, 1), "an earlier rehearsal", 1, 9, 9),
    )
    with open_store(home) as connection:
        put(connection, earlier)
    printed = run("demo", "--screening", "--out", tmp_path)
    scores = dict(re.findall(r"Simulated (\w+): simulated score (\S+) \(.*n = \d+", printed))
    assert float(scores["control"]) < float(scores["patient"])
    card = read_card(tmp_path / "simulated-model")
    assert (card.labels, caveats(card.evaluation)) == ("simulated", [])
    with open_store(home) as connection:
        assert earlier not in select(connection, Replay)
    assert all(path.name.startswith("simulated") for path in tmp_path.iterdir())
