"""Laughline beside YAMNet: `uv run python -m benchmarks.detector`.

The test split is played through the whole detector at default settings. Each laugh follows 5 s of faint
noise, so that the floor has settled as on a running device, and is played in three of the rooms. In meetings,
a laugh is found if an episode comes within 0.5 s of its mark in the AMI transcript, and YAMNet gets its best
threshold at no more false episodes. The cartoons and the television talk may hold real laughs. Intervals
come from resampling people, recordings or rooms.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

from benchmarks.detector import cost, measures
from benchmarks.tables import print_table
from laughline import LaughDetector
from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import read_file
from laughline.models.registry import SHIPPED
from laughline_export.detector.corpus import find_sources
from tests.support.detector_results import THRESHOLDS, EventCounts, Results, median, rate, share
from tests.support.detector_rivals import Laughline
from tests.support.detector_sounds import broadcasts_and_talk, sounds
from tests.support.environment import shared_folder
from tests.support.yamnet import Yamnet

RivalRow = tuple[str, str, str]
_NAMES = ("Laughline", "YAMNet")
_COST_S, _REPEATS = 1200, 3
_LAUGHS = {
    "close": "close by",
    "room": "across measured rooms, with noise 20 dB down",
    "noisy room": "in a simulated room, with noise 10 dB down",
    "quiet": "close by, but 30 dB quieter",
    "in talk": "set into speech",
    "over television": "5 dB above a television",
    "amusement": "bursts of amusement",
    "amusement in a room": "the same, across measured rooms",
    "weakened in a room": "weakened laughs, across measured rooms",
}
_OTHERS = {
    "distress": "upset bursts, such as sobs",
    "distress in a room": "the same, across measured rooms",
    "exclamation": "bursts of 16 other emotions",
    "cough": "coughs, sneezes and throat clearing",
    "baby": "crying babies",
    "noise": "household, animal and outdoor noises",
    "vowel": 'patients\' vowels and "pa-pa-pa"',
    "on television": "one person's laugh on the television",
}
_RATES = {
    "read speech": "read speech",
    "cartoon": "cartoon dialogue",
    "radio": "radio speech",
    "music": "music",
    "television": "television talk",
    "stand-up": "stand-up with its audience",
    "broadcast in a room": "broadcasts on a small loudspeaker across a room",
}


@click.command()
@click.option("--only", type=click.Choice(["accuracy", "measures", "cost"]))
@click.option(
    "--figure", type=click.Path(path_type=Path), default="docs/images/detector.svg", show_default=True
)
def main(only: str | None, figure: Path) -> None:
    shared = shared_folder()
    if only in (None, "accuracy"):
        print_accuracy(shared, figure)
    if only in (None, "measures"):
        measures.print_agreements(shared)
    if only in (None, "cost"):
        print_table(["from a file", *_NAMES], cost_rows(shared))


def print_accuracy(shared: Path, figure: Path) -> None:
    rivals, ours, theirs, in_talk = (Laughline(), Yamnet(shared)), Results(), Results(), []
    for sound in tqdm(sounds(shared), "Hearing", unit=" sounds", leave=False, disable=None):
        ours.add(sound, rivals[0].hear(sound.samples))
        theirs.add(sound, rivals[1].hear(sound.samples))
        if sound.condition == "in talk":
            in_talk.append(sound.samples)
    both = [(ours, rivals[0].threshold), (theirs, theirs.threshold_for(per_hour=1))]
    draw(both, figure)

    for heading, names in (("laughs found", _LAUGHS), ("taken for a laugh", _OTHERS)):
        print_table(
            [heading, *_NAMES],
            [(name, *(share(r.clips(condition, t)) for r, t in both)) for condition, name in names.items()],
        )
    print_table(
        ["false laughs an hour", *_NAMES],
        [(name, *(rate(r.per_hour(condition, t)) for r, t in both)) for condition, name in _RATES.items()],
    )
    print_table(["timing", *_NAMES], [*timing_rows(both, in_talk), *broadcast_rows(shared)])


def timing_rows(both: list[tuple[Results, float]], in_talk: list[Samples]) -> Iterator[RivalRow]:
    (ours, threshold), (theirs, _) = both
    meetings = ours.meetings(threshold)
    marks = ["{} of {}; {} false".format(*row) for row in (meetings, theirs.most_marks(meetings[2]))]
    yield "laughs found in meetings", *marks
    yield "a laugh's worse edge in speech, median error", *(median(r.edge_errors_s(t)) for r, t in both)
    delays = np.array(cost.decision_delays_s(in_talk))
    yield "decision after its end", f"{median(list(delays))}; {np.mean(delays <= 1):.0%} within 1 s", ""


def broadcast_rows(shared: Path) -> Iterator[RivalRow]:
    judged = defaultdict(list)
    for condition, room, samples, _ in broadcasts_and_talk(shared):
        detector = LaughDetector()
        detector.push(samples)
        judged[condition].append((detector.broadcast_seconds, len(samples) / SAMPLE_RATE, room))
    for condition, rows in judged.items():
        tally = EventCounts(*map(np.array, zip(*rows, strict=True)))
        figure = "{:.0%} ({:.0%}–{:.0%})".format(tally.value, *tally.interval())
        yield f"{condition} speech judged a broadcast, by time", figure, ""


def draw(both: list[tuple[Results, float]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    broadcasts, bursts = figure.subplots(1, 2, sharey=True)
    for name, (results, chosen) in zip(_NAMES, both, strict=True):
        thresholds = [*THRESHOLDS, chosen]
        recall = [100 * results.clips("room", t).value for t in thresholds]
        per_hour = [results.per_hour("broadcast in a room", t).value for t in thresholds]
        per_cent = [100 * results.clips("distress", t).value for t in thresholds]
        for axes, false in ((broadcasts, per_hour), (bursts, per_cent)):
            (line,) = axes.plot(false[:-1], recall[:-1], label=name)
            axes.plot(false[-1], recall[-1], "o", color=line.get_color())
            axes.grid(alpha=0.3)
    broadcasts.set(xlabel="episodes per hour of broadcasts", xlim=(0, 100))
    broadcasts.set(ylabel="laughs found across measured rooms (%)", ylim=(0, 100))
    bursts.set(xlabel="bursts of distress with an episode (%)", xlim=(0, 25))
    bursts.legend(loc="lower right", title="dots: the table's thresholds")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else None)


def cost_rows(shared: Path) -> Iterator[RivalRow]:
    corpus = shared / "data/laughs"
    speech = [read_file(s.path) for s in find_sources(corpus, "test") if "librispeech" in s.path.parts]
    quiet = [read_file(s.path) for s in find_sources(corpus) if s.label == "room_tone"]
    quiet = sorted(quiet, key=len)[-2:]  # the others are short noises, joined end to end
    scenes = {"continuous speech": _joined(speech), "a quiet room": _joined(quiet)}
    with TemporaryDirectory() as temporary:
        folder, peaks = Path(temporary), []

        def runs(samples: Samples) -> np.ndarray:
            """Return (repeats, rivals, Run's fields).

            The rivals alternate, so that both meet the same load.
            """
            return np.array(
                [[cost.run_on_file(n, samples, folder, shared) for n in _NAMES] for _ in range(_REPEATS)]
            )

        start_up = np.median(runs(scenes["a quiet room"][:SAMPLE_RATE]), axis=0)
        for scene, samples in scenes.items():
            measured = runs(samples)
            per_hour = (measured[..., 0] - start_up[:, 0]) * 3600 / _COST_S
            (ours, theirs), ratios = np.median(per_hour, axis=0), per_hour[:, 0] / per_hour[:, 1]
            ratio = f"{np.median(ratios):.3f} of YAMNet ({ratios.min():.3f} to {ratios.max():.3f})"
            yield f"CPU-s per hour, {scene}", f"{ours:.1f}: {ratio}", f"{theirs:.1f}"
            peaks.append(measured[..., 2].max(axis=0))
    ours, theirs = np.max(peaks, axis=0)
    yield "peak memory", f"{ours:.0f} MiB", f"{theirs:.0f} MiB"
    yield "start-up", f"{start_up[0, 1]:.2f} s", f"{start_up[1, 1]:.2f} s"
    sizes = (
        sum(path.stat().st_size for path in SHIPPED.glob("*/*.onnx")),
        (shared / "peers/yamnet.tflite").stat().st_size,
    )
    yield "all shipped models", *(f"{size / 1e6:.1f} MB" for size in sizes)


def _joined(sounds: list[Samples]) -> Samples:
    return np.resize(np.concatenate(sounds), _COST_S * SAMPLE_RATE)


if __name__ == "__main__":
    main()
