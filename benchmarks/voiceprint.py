"""What a voice print costs the listener, beside the same listener with nobody enrolled.

    python -m benchmarks.voiceprint

CPU time is that of an hour with ten minutes of the resident's talk, which is a day with four hours of it. The
microphone is simulated, so the cost of a real one, which is the same for both, does not flatter the ratio.
Memory is the peak of the real `listen`, on a virtual microphone. `laughline train voice` measures accuracy.
"""

import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.tables import print_table
from laughline.audio import SAMPLE_RATE
from laughline.data.records import EventCount
from tests.support.listening import listening
from tests.support.microphone import VirtualMicrophone
from tests.support.rig import ONE_LAUGH, ROOM_TONE, Rig
from tests.support.voices import elders, enrol, sound, voice_of


def cpu_seconds(states, talk):
    """The listeners take turns, so that a busy machine slows both alike."""
    rigs, totals = [Rig(state) for state in states], np.zeros(len(states))
    for _ in range(10):
        for i, rig in enumerate(rigs):
            started = time.process_time()
            rig.play(talk)
            rig.run(299)
            totals[i] += time.process_time() - started
    return totals, sum(row.seconds for row in rigs[-1].stored(EventCount) if row.kind == "speech")


def peak_mib(state, talk):
    with VirtualMicrophone() as microphone:
        microphone.play(np.tile(ROOM_TONE, 20))
        with listening(state, microphone.environment) as listener:
            listener.wait_until("listening", 60)
            microphone.play(np.concatenate([ONE_LAUGH, talk])).wait()
            status = Path(f"/proc/{listener.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def main():
    reading, phrases = map(sound, elders()[0])
    talk = np.resize(reading, 60 * SAMPLE_RATE)
    with TemporaryDirectory() as folder:
        states = Path(folder, "nobody"), Path(folder, "resident")
        enrol(states[1], "Resident", voice_of(phrases, ONE_LAUGH), everyday_speech=True)
        (without, with_print), spoken_s = cpu_seconds(states, talk)
        print_table(
            ["with four hours of talk a day", "no print", "a voice print"],
            [
                ("CPU-s a day", f"{24 * without:.0f}", f"{24 * with_print:.0f}"),
                ("peak memory, MiB", *(f"{peak_mib(state, talk):.0f}" for state in states)),
                ("talk known as the resident's", "", f"{spoken_s / 600:.0%}"),
            ],
        )


if __name__ == "__main__":
    main()
