"""The public speech that tests the shipped model, as recorded and as heard elsewhere."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import read_file
from laughline.features.signals import band_pass, moving_mean
from laughline_export.augment import active_rms, add_noise, apply_impulse_response

Row = dict[str, str]

_ROOM_SNR_DB = 20
_FRAME_SAMPLES = SAMPLE_RATE // 20
_BACKGROUND_SHARE = 0.15  # of a reading's frames, the quietest: fewer than any reader's pauses


def manifest(folder: Path, **wanted: str) -> list[Row]:
    """Return the rows of a folder's manifest that have the wanted values, each with its whole path."""
    with (folder / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if wanted.items() <= row.items()]
    return [row | {"path": str(folder / row["path"])} for row in rows]


def audio(row: Row) -> Samples:
    return read_file(Path(row["path"]))


def conditions(data: Path, rows: list[Row]) -> dict[str, Callable[[], Iterator[Samples]]]:
    """Return, for each condition, a function that yields the Italian recordings of `rows` in it."""
    recordings = [audio(row) for row in rows]
    responses = [audio(row) for row in manifest(data / "rooms", split="test")]

    def in_rooms() -> Iterator[Samples]:
        rng = np.random.default_rng(0)
        for index, samples in enumerate(recordings):
            heard = apply_impulse_response(samples, responses[index % len(responses)])
            yield add_noise(heard, rng, snr_db=_ROOM_SNR_DB)

    def swapped() -> Iterator[Samples]:
        rng = np.random.default_rng(0)
        for row, samples in zip(rows, recordings, strict=True):
            others = [index for index, other in enumerate(rows) if other["label"] != row["label"]]
            yield with_background_of(recordings[rng.choice(others)], samples)

    return {
        "as_recorded": lambda: iter(recordings),
        "quiet": lambda: (np.round(samples * 2**11) / 2**15 for samples in recordings),  # 24 dB down, 16 bits
        "telephone": lambda: (band_pass(samples, 300, 3400).astype(np.float32) for samples in recordings),
        "rooms": in_rooms,
        "background_swapped": swapped,
    }


def with_background_of(donor: Samples, samples: Samples) -> Samples:
    """Silence a recording's own background, and lay the donor's under it, as far under as it lay there."""
    frames, power = _frames(samples)
    is_loud = power > 4 * np.quantile(power, _BACKGROUND_SHARE)
    is_speech = moving_mean(is_loud.astype(float), 3) > 0  # with a frame on each side
    speech = np.where(is_speech[:, None], frames, 0).ravel()
    frames, power = _frames(donor)
    background = np.resize(frames[power <= np.quantile(power, _BACKGROUND_SHARE)], len(speech))
    return np.asarray(speech + background * active_rms(samples) / active_rms(donor), np.float32)


def _frames(samples: Samples) -> tuple[Samples, Samples]:
    frames = samples[: len(samples) // _FRAME_SAMPLES * _FRAME_SAMPLES].reshape(-1, _FRAME_SAMPLES)
    return frames, frames.var(axis=1)
