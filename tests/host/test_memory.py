import os
import re
from contextlib import closing
from pathlib import Path

from laughline.device.checks.vowel_worker import VowelWorker
from tests.support.environment import missing
from tests.support.sounds import noise


def test_the_child_that_measures_a_vowel_can_neither_be_swapped_nor_dump_core(tmp_path):
    if os.geteuid():
        missing("outside the service, locking memory needs root")
    with closing(VowelWorker(tmp_path, keeps_inputs=False)) as worker:
        assert worker.submit(noise(1, -30)).result() is not None
        child = Path(f"/proc/{worker._child.pid}")
        mappings = re.findall(r"^VmFlags:(.*)", (child / "smaps").read_text(), re.MULTILINE)
        assert {"lo" in flags.split() for flags in mappings if "wr" in flags.split()} == {True}
        assert re.search(r"core file size +0 +0 ", (child / "limits").read_text())
