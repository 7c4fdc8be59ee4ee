"""The cost of listening live: `uv run python -m benchmarks.detector.live`.

Laughline and a YAMNet listener take turns on one virtual microphone. They never run together,
since a sound server wakes all its clients as often as the most impatient one asks.
"""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.tables import print_table
from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import read_file
from laughline_export.detector.corpus import find_sources
from tests.support.commands import wait_for
from tests.support.environment import shared_folder
from tests.support.microphone import VirtualMicrophone
from tests.support.sounds import noise

_WARM_UP_S = 4
# As lean as a YAMNet listener can be: one callback for each hop, and nothing done with the scores.
_YAMNET = """
import queue, sys, numpy, sounddevice
from ai_edge_litert.interpreter import Interpreter
model = Interpreter(sys.argv[1], num_threads=1)
model.allocate_tensors()
index, window, hops = model.get_input_details()[0]["index"], numpy.zeros(15_600, numpy.float32), queue.Queue()
def copy_in(samples, *_):
    hops.put(samples[:, 0].copy())
with sounddevice.InputStream(samplerate=16_000, channels=1, blocksize=7680, latency=1, callback=copy_in):
    while True:
        window = numpy.concatenate([window[7680:], hops.get()])
        model.set_tensor(index, window)
        model.invoke()
"""


def _rows(shared: Path, seconds: float, repeats: int) -> Iterator[tuple[str, ...]]:
    """Yield a measure's name, its value for Laughline and for YAMNet, and their ratio."""
    talk = sorted((shared / "data/laughs/test/librispeech").glob("*.opus"))[:12]
    comedy = [source for source in find_sources(shared / "data/home", "test") if source.label == "standup"]
    scenes = {
        "a quiet room": noise(seconds, -66),
        "speech": np.concatenate([read_file(path) for path in talk]),
        "a broadcast": read_file(comedy[0].path),  # of all programmes, stand-up offers the most candidates
    }
    with TemporaryDirectory() as folder, VirtualMicrophone() as microphone:
        ours = ["-m", "laughline", "listen", "--state-dir", folder]
        commands, peaks = [ours, ["-c", _YAMNET, shared / "peers/yamnet.tflite"]], []
        for scene, sound in scenes.items():
            sound = np.resize(sound, round((seconds + _WARM_UP_S + 2) * SAMPLE_RATE))
            runs = np.array(
                [[_run(command, microphone, sound, seconds) for command in commands] for _ in range(repeats)]
            )
            cpu, wake_ups, _ = np.median(runs, axis=0).T
            ratios = runs[:, 0, 0] / runs[:, 1, 0]
            yield f"CPU-s an hour, {scene}", *(f"{value:.1f}" for value in cpu), _ratio(ratios)
            peaks.append(runs[..., 2].max(axis=0))
    yield "wake-ups a second, a broadcast", *(f"{value:.0f}" for value in wake_ups), ""
    yield "peak memory, MiB", *(f"{value:.0f}" for value in np.max(peaks, axis=0)), ""


def _run(command: list[object], microphone: VirtualMicrophone, sound: Samples, seconds: float) -> list[float]:
    """Return CPU seconds an hour, wake-ups a second and peak MiB, of all its threads and children."""
    environment = microphone.environment | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen([sys.executable, *command], env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: microphone.is_open, 60)
            player = microphone.play(sound)
            time.sleep(_WARM_UP_S)
            before, started = _used(process.pid), time.monotonic()
            time.sleep(seconds)
            (cpu_s, wake_ups), elapsed = _used(process.pid) - before, time.monotonic() - started
            if not microphone.is_open:
                raise click.ClickException("a listener stopped listening")
            peak_mib = _status(Path(f"/proc/{process.pid}"), "VmHWM") / 1024
        finally:
            process.terminate()
    player.wait()
    return [cpu_s * 3600 / elapsed, wake_ups / elapsed, peak_mib]


def _used(pid: int | str) -> np.ndarray:
    """Return the CPU seconds and wake-ups of a process and its children. Being pre-empted is no wake-up."""
    total = np.zeros(2)
    for thread in Path(f"/proc/{pid}/task").iterdir():
        total += np.loadtxt(thread / "schedstat")[0] / 1e9, _status(thread, "voluntary_ctxt_switches")
        total += sum(map(_used, (thread / "children").read_text().split()))
    return total


def _status(task: Path, key: str) -> int:
    return int(re.search(rf"^{key}:\s+(\d+)", (task / "status").read_text(), re.MULTILINE)[1])


def _ratio(ratios: np.ndarray) -> str:
    return f"{np.median(ratios):.2f} ({ratios.min():.2f}–{ratios.max():.2f})"


@click.command()
@click.option("--seconds", default=40, show_default=True, help="Of each turn.")
@click.option("--repeats", default=3, show_default=True)
def main(seconds: int, repeats: int) -> None:
    print_table(["listening", "Laughline", "YAMNet", "ratio"], _rows(shared_folder(), seconds, repeats))


if __name__ == "__main__":
    main()
