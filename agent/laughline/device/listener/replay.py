"""Files as a source of aggregates. They are marked as replayed, and add nothing to the coverage ledger."""

from datetime import date

from laughline.data.records import Replay, SeriesKey
from laughline.device.store.tally import Tally
from laughline.pipeline import HeardFile, Pipeline


def replayed(heard: HeardFile, pipeline: Pipeline, day: date) -> Tally:
    tally, detector = Tally(), pipeline.detector.model.id
    for each in (*heard.observations, *heard.stretches):
        setup = SeriesKey(source="replay", microphone="", detector=pipeline.series_name(each.subject))
        tally.add_events([each], day, setup)
    tally.add(Replay(day, detector, 1, heard.seconds, len(heard.observations)))
    return tally
