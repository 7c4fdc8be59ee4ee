"""What is done with recordings, on the command line and in Python. The inputs are real, as 16 kHz WAV."""

import sys
from functools import cache
from itertools import count

import numpy as np

from benchmarks.speed.table import API, CLI, Row
from benchmarks.speed.timing import calls, command, script
from laughline.audio import SAMPLE_RATE
from laughline_export.speech.recordings import audio, manifest
from tests.support.environment import shared_folder
from tests.support.sounds import noise, write_audio

MINUTE = 60 * SAMPLE_RATE

PRAAT_VOWEL = "from tests.support.praat import praat_measures", "praat_measures(path)"
PRAAT_SPEECH = "import parselmouth", "sound = parselmouth.Sound(path); sound.to_pitch(); sound.to_intensity()"
LIBROSA = (
    "import librosa",
    "y, sr = librosa.load(path, sr=16000); "
    "c = librosa.feature.mfcc(y=y, sr=sr, n_mfcc=13, n_mels=26, n_fft=512, win_length=400, hop_length=160); "
    "librosa.feature.delta(c); librosa.feature.delta(c, order=2)",
)
YAMNET = (
    "from laughline.audio.files import read_file\n"
    "from tests.support.yamnet import Yamnet\n"
    f"yamnet = Yamnet({str(shared_folder())!r})",
    "yamnet.hear(read_file(path))",
)
_numbers = count()


def api(function):
    return "import laughline", f"laughline.{function}(path)"


def saved(bench, recordings):
    return [write_audio(bench.folder / f"{next(_numbers)}.wav", samples) for samples in recordings]


def italians(task, seconds):
    rows = manifest(shared_folder() / "data/italian", task=task)
    return [audio(row)[: seconds * SAMPLE_RATE] for row in rows if float(row["seconds"]) >= seconds][-3:]


@cache
def broadcasts():
    """Return radio, television and comedy with hardly a pause: the most work that a detector can be given."""
    rows = manifest(shared_folder() / "data/home", split="test")
    return np.concatenate([audio(row) for row in rows if row["dataset"] != "covid19-cough"][::3])


def vowel(bench):
    takes = italians("vowel_a", 5)
    short, long = saved(bench, takes), saved(bench, [np.tile(take, 10) for take in takes])
    for size, paths in [("3 × 5 s", short), ("3 × 50 s", long)]:
        costs = bench.least(*(calls(code, paths, short[0]) for code in (api("measure_vowel"), PRAAT_VOWEL)))
        yield Row("vowels", API, size, *costs, "Praat", 0.5)
        whole = bench.least(command("vowel", *paths), script(PRAAT_VOWEL, paths))
        yield Row("`vowel`", CLI, size, *whole, "Praat", 1)


def speech(bench):
    reading = italians("reading", 60)[0]
    minute, ten = saved(bench, [reading, np.tile(reading, 10)])
    for size, path in [("1 min", minute), ("10 min", ten)]:
        costs = bench.least(*(calls(code, [path], minute) for code in (api("measure_speech"), PRAAT_SPEECH)))
        yield Row("speech", API, size, *costs, "Praat", 0.5)
        whole = bench.least(command("speech", path), script(PRAAT_SPEECH, [path]))
        yield Row("`speech`", CLI, size, *whole, "Praat", 0.5)


def features(bench):
    python = bench.librosa_python
    first, *paths = saved(bench, [np.resize(broadcasts(), minutes * MINUTE) for minutes in (1, 6, 60)])
    for size, path in zip(["6 min", "1 h"], paths, strict=True):
        costs = bench.least(
            calls(api("cepstral_features"), [path], first), calls(LIBROSA, [path], first, python)
        )
        yield Row("features", API, size, *costs, "librosa", 0.5)
        whole = bench.least(command("features", path), script(LIBROSA, [path], python))
        yield Row("`features`", CLI, size, *whole, "librosa", 0.5)


def household():
    """Return ten minutes of a quiet room, with one of a real home's noises every ten seconds."""
    rows = manifest(shared_folder() / "data/home", dataset="ovos-noises")
    slots = noise(600, -66).reshape(60, -1)
    for slot, row in zip(slots, rows[:: len(rows) // len(slots)], strict=False):
        sound = audio(row)[: len(slot)]
        slot[: len(sound)] += sound
    return slots.ravel()


def scan(bench):
    """librosa finds no laughs, but it is the cheapest look at every frame. YAMNet is the rival that does."""
    for name, sound, peer, code, python in [
        ("a home", household(), "librosa", LIBROSA, bench.librosa_python),
        ("broadcasts", broadcasts(), "YAMNet", YAMNET, sys.executable),
    ]:
        folder = saved(bench, np.resize(sound, (60, MINUTE)))
        for paths in (folder[:6], folder):
            size = f"{len(paths)} min of {name}"
            ours, theirs = calls(api("measure_laughs"), paths, paths[0]), calls(code, paths, paths[0], python)
            yield Row("laughs", API, size, *bench.least(ours, theirs), peer)
            whole = bench.least(command("scan", *paths), script(code, paths, python))
            yield Row("`scan`", CLI, size, *whole, peer, 0.5, is_parallel=True)


def enrol(bench):
    reading, state = italians("reading", 60)[0], ("--state-dir", bench.folder / "enrolled")
    for size, path in zip(["1 min", "10 min"], saved(bench, [reading, np.tile(reading, 10)]), strict=True):
        yield Row(
            "`voice enrol`", CLI, size, *bench.least(command("voice", "enrol", "Ana", path, "--yes", *state))
        )
        whole = bench.least(command("scan", path, *state), command("scan", path))
        yield Row("`scan`, with a voice print", CLI, size, *whole, "without")


def demo(bench):
    yield Row("`demo`", CLI, "its own", *bench.least(command("demo")))
