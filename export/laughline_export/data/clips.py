"""The laughs in one recording: those in its label track, the whole of a short clip, or the detector's."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import starmap
from pathlib import Path
from typing import Literal

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import read_file, stream_file
from laughline.data.errors import InputError
from laughline.detect import SLOT_S
from laughline.detect.bouts import MAX_SLOTS
from laughline.detect.levels import SILENCE_DB
from laughline.detect.measures import measure_laugh
from laughline.detect.trim import trim
from laughline.models.model import Model
from laughline.pipeline import Pipeline
from laughline.screening.laugh import find_problem
from laughline_export.data.tracks import Region, read_track, track_of

Recordings = Literal["auto", "cut", "long"]

MAX_CUT_S = MAX_SLOTS * SLOT_S  # the longest laugh that a device hears as one
MIN_CLIP_SAMPLES = round(0.13 * SAMPLE_RATE)  # five frames at the longest hop
_FLOOR_SAMPLES = SAMPLE_RATE // 5  # of the room alone, to show its noise floor
_MOSTLY = 0.5
_MAX_REGION_S = 600
_MARGIN_SAMPLES = SAMPLE_RATE // 2
_END_TOLERANCE_S = 0.1  # decoders disagree about a file's length by less than this


@dataclass(frozen=True)
class LaughClip:
    laugh: Samples  # as the device would keep it
    surroundings: Samples  # the same, with whatever was recorded around it
    measures: Mapping[str, float | None]
    problem: str | None  # why a device would not score it


def clips_of(
    path: Path, recordings: Recordings = "auto", detector: Path | None = None
) -> Iterator[LaughClip]:
    """Yield a recording's laughs, in memory that does not grow with its length."""
    if track := track_of(path):
        yield from starmap(_trimmed, _cut(path, read_track(track), track))
    elif (whole := _one_laugh(path, recordings)) is not None:
        yield _trimmed(whole, whole)
    else:
        found = Pipeline(None, [Model(detector)] if detector else []).hear_file(path).observations
        cuts = _cut(path, [(each.start, each.end) for each in found], path)
        yield from (
            LaughClip(*cut, each.measures, each.problem) for each, cut in zip(found, cuts, strict=True)
        )


def _trimmed(marked: Samples, surroundings: Samples) -> LaughClip:
    laugh = marked[trim(marked)[0]]
    if len(laugh) < MIN_CLIP_SAMPLES:
        return LaughClip(laugh, surroundings, {}, "short")
    measures = measure_laugh(laugh, trim(surroundings)[1])
    if len(surroundings) - len(laugh) < _FLOOR_SAMPLES and measures.voiced_share > _MOSTLY:
        measures = measure_laugh(laugh, SILENCE_DB)  # cut so tight that its quietest part is still the voice
    return LaughClip(laugh, surroundings, asdict(measures), find_problem(measures))


def _one_laugh(path: Path, recordings: Recordings) -> Samples | None:
    """Return the whole recording, unless it is to be searched."""
    if recordings != "auto":
        return read_file(path) if recordings == "cut" else None
    chunks: list[Samples] = []
    for chunk in stream_file(path):
        chunks.append(chunk)
        if sum(map(len, chunks)) > MAX_CUT_S * SAMPLE_RATE:
            return None
    return np.concatenate(chunks)


def _cut(path: Path, regions: list[Region], source: Path) -> Iterator[tuple[Samples, Samples]]:
    """Yield each of the sorted regions, alone and with its margins."""
    chunks = stream_file(path)
    held: deque[Samples] = deque()
    first = last = 0  # the span of what is held
    for start_s, end_s in regions:
        if end_s - start_s > _MAX_REGION_S:
            raise InputError(f"{source}: the region from {start_s:g} s is longer than {_MAX_REGION_S} s")
        start, stop = round(start_s * SAMPLE_RATE), round(end_s * SAMPLE_RATE)
        while last < stop + _MARGIN_SAMPLES and (chunk := next(chunks, None)) is not None:
            held.append(chunk)
            last += len(chunk)
            while len(held) > 1 and first + len(held[0]) <= start - _MARGIN_SAMPLES:
                first += len(held.popleft())
        if start >= last or end_s > last / SAMPLE_RATE + _END_TOLERANCE_S:
            raise InputError(
                f"{source}: a label runs to {end_s:g} s, but {path.name} ends at {last / SAMPLE_RATE:.1f} s"
            )
        samples, start, stop = np.concatenate(held), start - first, stop - first
        yield samples[start:stop], samples[max(0, start - _MARGIN_SAMPLES) : stop + _MARGIN_SAMPLES]
