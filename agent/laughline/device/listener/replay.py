"""Files as a source of aggregates. They are marked as replayed, and add nothing to the coverage ledger."""

from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from laughline.audio.folders import content_key
from laughline.data.period import local_day
from laughline.data.records import Replay, ReplayedFile, SeriesKey
from laughline.device.clock import Clock
from laughline.device.listener.writer import Writer
from laughline.device.store.tally import Tally
from laughline.host.workers import OnProgress
from laughline.pipeline import HeardFile, Pipeline


def replayed(heard: HeardFile, pipeline: Pipeline, day: date) -> Tally:
    tally, detector = Tally(), pipeline.detector.model.id
    for each in (*heard.observations, *heard.stretches):
        setup = SeriesKey(source="replay", microphone="", detector=pipeline.series_name(each.subject))
        tally.add_events([each], day, setup)
    tally.add(Replay(day, detector, 1, heard.seconds, len(heard.observations)))
    return tally


def replay_file(
    path: Path, on_progress: OnProgress, pipeline: Pipeline, writer: Writer, clock: Clock, zone: ZoneInfo
) -> HeardFile | ReplayedFile:
    """Hear a file and store its aggregates. If it was replayed before, under any name, return that record."""
    now, content = clock.now(), content_key(path)
    sha256 = content.hex() if isinstance(content, bytes) else None  # a pipe cannot be read twice
    if sha256 and (earlier := writer.replayed_file(sha256)):
        return earlier
    heard, day = pipeline.hear_file(path, on_progress), local_day(now.wall, zone)
    writer.tally = replayed(heard, pipeline, day)
    if sha256:
        writer.tally.files.append(ReplayedFile(sha256, day))
    writer.write_or_fail(clock.now())
    return heard
