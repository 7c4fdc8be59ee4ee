import numpy as np
import pytest

from laughline.data.faults import FAULTS
from tests.support.rig import Rig
from tests.support.sounds import noise


@pytest.mark.parametrize(
    ("background", "fault"),
    [
        (np.zeros(16_000, np.float32), "microphone_silent"),
        (np.sign(noise(3, -20)), "microphone_clipped"),
        (noise(3, -25), "too_noisy"),
        (None, "microphone_missing"),
    ],
)
def test_a_microphones_fault_has_its_code_and_none_while_it_is_muted(tmp_path, background, fault):
    (rig := Rig(tmp_path)).run(2)
    assert rig.ask("faults") == {"faults": []}
    rig.microphone.background, rig.microphone.is_plugged = background, background is not None
    rig.run(40)
    assert rig.ask("faults") == {"faults": [fault]}
    assert fault in FAULTS
    rig.ask("mute")
    assert (rig.ask("faults"), rig.microphone.is_wanted) == ({"faults": []}, False)


def test_a_microphone_that_is_processed_has_a_code_that_does_not_name_it(tmp_path):
    (rig := Rig(tmp_path)).microphone.name = "Maria's headset.echo-cancel"
    rig.run(10)
    assert rig.ask("faults") == {"faults": ["microphone_processed"]}


def test_a_mute_that_was_not_saved_looks_like_any_other_failed_write(tmp_path):
    (rig := Rig(tmp_path)).listener.mute.is_saved = False
    assert rig.ask("faults") == {"faults": ["disk_unwritable"]}
