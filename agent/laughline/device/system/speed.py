"""`doctor --speed`: times the bundled recordings through every stage, with the models that are in use."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import stream_file
from laughline.data.errors import LaughlineError
from laughline.data.faults import Finding
from laughline.data.voices import VoicePrint, pack
from laughline.detect import STEP_SAMPLES
from laughline.detect.encoder import ENCODER_FILE, ENCODER_SHAPE, encode
from laughline.detect.second_stage import STEPS_PER_CALL
from laughline.device.checks.take import COUNTDOWN_S, TAKE_S
from laughline.device.checks.task import check_screener
from laughline.device.checks.vowel_worker import VowelWorker
from laughline.features.speech.meter import SpeechMeter
from laughline.pipeline import Pipeline
from laughline.sample import READINGS, SAMPLE_FILE
from laughline.screening.speech import scored

_CALL_EVERY_S = STEPS_PER_CALL * STEP_SAMPLES / SAMPLE_RATE
_ENCODER_RUNS = 5
_EASY_SHARE = 0.5  # of a core. A Pi that runs hot slows down, and so needs the rest
_PATIENCE_S = 5.0  # after this long, people take a screen for stuck


class ReadingTimes(NamedTuple):
    share: float  # of a core, while the person reads
    wait_s: float  # after they have finished
    voice_print: VoicePrint


def time_stages(state_dir: Path) -> Iterator[Finding]:
    """Yield a finding for each stage. Times are by the clock, as people and the microphone feel them."""
    sample, reading = (np.concatenate([*stream_file(path)]) for path in (SAMPLE_FILE, READINGS["as read"]))
    pipeline = Pipeline(state_dir).checked()
    checked = _time_reading(pipeline, reading, state_dir)
    pipeline.recognise([checked.voice_print])  # a print is the most that the listener is asked to do
    room_share = max(_share(pipeline.push, sample), _share(pipeline.push, reading))
    yield judge_load("listening", room_share, "while people talk and laugh")
    call_s = _encoder_seconds(pipeline, sample)
    when = f"at most during a broadcast, with the encoder's {call_s:.2f} s every {_CALL_EVERY_S:g} s"
    yield judge_load("broadcast", room_share + call_s / _CALL_EVERY_S, when)
    yield judge_load("reading", checked.share, "while someone reads")
    yield judge_wait("reading", checked.wait_s, "after the reading")
    first_s, later_s = _vowel_waits(state_dir)
    yield judge_wait("vowel", first_s, "after the first vowel")
    yield judge_wait("vowel", later_s, "after each other vowel")


def judge_load(stage: str, share: float, when: str) -> Finding:
    taken = f"{share:.1%} of a core {when}"
    if share >= 1:
        return Finding(stage, "failed", f"it falls behind, and needs {taken}; use a faster computer")
    if share >= _EASY_SHARE:
        return Finding(stage, "warning", f"it barely keeps up, on {taken}; keep it cool")
    return Finding(stage, "ok", f"it keeps up, on {taken}")


def judge_wait(stage: str, seconds: float, when: str) -> Finding:
    text = f"people wait {seconds:.1f} s {when}"
    if seconds > _PATIENCE_S:
        return Finding(stage, "warning", f"{text}; tell them so, or use a faster computer")
    return Finding(stage, "ok", text)


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _share(push: Callable[[Samples], object], samples: Samples) -> float:
    """Return the time that a sound takes over its length, when it comes a second at a time."""
    blocks = np.array_split(samples, len(samples) // SAMPLE_RATE)
    return _seconds(lambda: [push(block) for block in blocks]) * SAMPLE_RATE / len(samples)


def _encoder_seconds(pipeline: Pipeline, sample: Samples) -> float:
    if (
        encoder := pipeline.detector.model.sessions.get(ENCODER_FILE)
    ) is None:  # a site's own detector may have none
        return 0
    window = sample[: ENCODER_SHAPE[1]]
    return median(_seconds(lambda: encode(encoder, window)) for _ in range(_ENCODER_RUNS))


def _time_reading(pipeline: Pipeline, reading: Samples, state_dir: Path) -> ReadingTimes:
    meter, enroller = SpeechMeter(), pipeline.enroller()
    share = _share(meter.push, reading) + _share(enroller.push, reading)
    start = time.perf_counter()
    scored(meter.result(), check_screener("speech", state_dir))
    enroller.flush()
    voice = enroller.voice()
    wait_s = time.perf_counter() - start
    if voice is None:
        raise LaughlineError("the models in use hear no voice in the bundled reading; see `laughline models`")
    packed = pack(voice.speech)
    return ReadingTimes(
        share,
        wait_s,
        VoicePrint(
            pseudonym="", everyday_speech=True, refreshed=0, model=voice.model, speech=packed, laugh=packed
        ),
    )


def _vowel_waits(state_dir: Path) -> tuple[float, float]:
    """Return the waits after the first vowel and a later one. The child starts during the first."""
    vowel = synthetic_vowel()
    with closing(VowelWorker(state_dir, keeps_inputs=False)) as worker:

        def measure() -> None:
            if worker.submit(vowel).result() is None:
                raise LaughlineError("the process that measures a vowel failed; memory may be short")

        first_s, later_s = _seconds(measure), _seconds(measure)
    return max(later_s, first_s - COUNTDOWN_S - TAKE_S), later_s


def synthetic_vowel() -> Samples:
    """Return a take of a steady voice-like sound, after a moment of a quiet room."""
    seconds = np.arange(TAKE_S * SAMPLE_RATE) / SAMPLE_RATE
    cycles = 131 * seconds + 0.05 * np.sin(2 * np.pi * 5 * seconds)
    voice = sum(np.sin(2 * np.pi * harmonic * cycles) / harmonic for harmonic in range(1, 30))
    take = np.concatenate([np.zeros(SAMPLE_RATE // 2), 0.05 * voice])
    return np.asarray(take + np.random.default_rng(0).normal(0, 1e-4, len(take)), np.float32)
