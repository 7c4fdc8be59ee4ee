"""The vowel worker's child: takes on standard input, and a line of JSON for each on standard output."""

import sys
from pathlib import Path

import msgspec
import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.errors import ModelError
from laughline.data.sounds import VOWEL
from laughline.device.checks.task import check_screener
from laughline.device.checks.vowel_worker import KEEP_INPUTS, LENGTH_BYTES
from laughline.features.vowel.inputs import VowelSettings
from laughline.host.memory import keep_memory_off_disk
from laughline.models.model import Model
from laughline.models.registry import find_model
from laughline.screening.vowel import observe


def main(state_dir: Path, *, keep_inputs: bool) -> None:
    keep_memory_off_disk()
    screener, detector = check_screener("vowel", state_dir), _detector(state_dir)
    observe(_buzz(), screener, detector=detector)  # loads the rest, while the countdown runs
    while length := int.from_bytes(sys.stdin.buffer.read(LENGTH_BYTES)):
        samples = np.frombuffer(sys.stdin.buffer.read(length), np.float32)
        take = observe(samples, screener, detector=detector, keep_inputs=keep_inputs)
        plain = {name: value for name, value in take.measures.items() if name in VOWEL.measures}
        features = {"vowel": take.features[VowelSettings()].tolist()} if take.features else {}
        take = msgspec.structs.replace(take, measures=plain, features=features)
        sys.stdout.buffer.write(msgspec.json.encode(take) + b"\n")
        sys.stdout.buffer.flush()


def _buzz() -> Samples:
    """Return a second and a half of a steady voice-like sound."""
    cycles = np.arange(3 * SAMPLE_RATE // 2) * 131 / SAMPLE_RATE
    return (0.1 * (cycles % 1 - 0.5)).astype(np.float32)


def _detector(state_dir: Path) -> Model | None:
    """Return the installed detector, or None for the shipped one if it is unsound, as the listener does."""
    try:
        return find_model("detector", state_dir)
    except ModelError:
        return None


if __name__ == "__main__":
    main(Path(sys.argv[1]), keep_inputs=KEEP_INPUTS in sys.argv[2:])
