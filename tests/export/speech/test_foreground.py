"""The training of the foreground network. It needs the distil group: run it with `-m slow`."""

from importlib.util import find_spec

import numpy as np
import pytest

from laughline.features.speech.foreground import WEIGHTS_FILE, cues, find_foreground
from laughline.features.speech.frames import SpeechFramer
from laughline.features.speech.tracks import Tracks
from laughline_export.speech.mixtures import training_sources
from tests.support.checks import real_reading
from tests.support.environment import missing

pytestmark = pytest.mark.slow


def test_the_trainer_makes_the_shipped_arrays_and_reads_them_as_the_agent_does(shared):
    if not find_spec("torch"):
        missing("the distil group is not installed")
    import torch

    from laughline_export.speech.foreground import ForegroundNetwork, make_examples, train

    with np.load(WEIGHTS_FILE) as file:
        shipped = {name: torch.from_numpy(value) for name, value in file.items()}
    trained = train(make_examples(training_sources(shared / "data"), 4), epochs=15)
    assert all(np.isfinite(value).all() for value in trained.values())
    assert {name: value.shape for name, value in trained.items()} == {
        name: value.shape for name, value in shipped.items()
    }

    network = ForegroundNetwork(len(shipped["first"]))
    network.load_state_dict(shipped)
    tracks = Tracks(SpeechFramer().push(real_reading(shared), last=True)[:, :2000])
    outputs = network(torch.from_numpy(cues(tracks))[None])[0].detach().numpy()
    found = find_foreground(tracks)
    assert np.mean((outputs[:, 0] > 0) == found.sounding) > 0.999
    assert 10 * outputs[:, 2].mean() == pytest.approx(found.background_db, abs=0.01)
