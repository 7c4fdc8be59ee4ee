from concurrent.futures import ThreadPoolExecutor

import pytest

from laughline.data.errors import ModelError
from laughline.models.install import install
from laughline.models.registry import find_model, model_directory
from laughline.screening.screener import verify
from tests.support.laugh_models import laugh_model


@pytest.mark.parametrize(
    ("changes", "damage", "message"),
    [
        ({}, "model.onnx", "damaged"),
        ({}, "card.json", "not a valid model card"),
        ({"features": {"bank": "plp"}}, None, "cannot match its features"),
        ({"features": {"coefficients": 12}}, None, "not the features that its settings give"),
        ({"classes": 3}, None, "must give two probabilities"),
    ],
)
def test_a_refused_model_leaves_the_old_one_in_use(tmp_path, changes, damage, message):
    state = tmp_path / "state"
    old = install(laugh_model(tmp_path / "old").directory, state, verify)
    before, new = sorted(state.rglob("*")), laugh_model(tmp_path / "new", seed=1, **changes).directory
    if damage:
        (new / damage).write_bytes((new / damage).read_bytes()[:-40])
    with pytest.raises(ModelError, match=message):
        install(new, state, verify)
    assert find_model("laugh", state).id == old.id
    assert sorted(state.rglob("*")) == before


def test_a_model_is_always_there_while_installs_race(tmp_path):
    state, sources = tmp_path / "state", [laugh_model(tmp_path / str(n), seed=n) for n in range(2)]
    install(sources[0].directory, state, verify)
    seen = set()
    with ThreadPoolExecutor(2) as pool:
        installs = [pool.submit(install, source.directory, state, verify) for source in sources * 4]
        while not all(each.done() for each in installs):
            seen.add(model_directory("laugh", state))
    assert [each.result().id for each in installs] == [source.id for source in sources * 4]
    assert None not in seen
    assert find_model("laugh", state).id in {source.id for source in sources}
    assert len(list((state / "models").iterdir())) == 3  # the link, its folder and the one before
    assert not any(path.stat().st_mode & 0o007 for path in [state, *state.rglob("*")])
