"""The JSON Lines export: one record in each line. It is also what a USB stick carries to a clinic."""

from collections.abc import Iterable
from typing import Any, TextIO

import msgspec
from msgspec.structs import asdict, replace

from laughline.analysis.coverage import ledger
from laughline.data.period import Period, local_time
from laughline.data.scores import NO_LAUGH_MODEL
from laughline.data.snapshot import FORMAT, LIST_OF, DeviceSnapshot


def write_lines(snapshots: Iterable[DeviceSnapshot], period: Period, file: TextIO) -> None:
    for snapshot in snapshots:
        beat, zone = snapshot.heartbeat, snapshot.zone
        rows = replace(snapshot.within(period), hours=ledger(snapshot, period)).rows()
        models = {model.id: model for model in snapshot.models}
        head = {
            "record": "heartbeat",
            "format": FORMAT,
            "records": len(rows),
            "time": local_time(beat.at, zone),
        }
        _write(
            file,
            {**head, **asdict(beat), "no_score_reason": None if beat.has_laugh_model else NO_LAUGH_MODEL},
        )
        for row in rows:
            line = {
                "record": LIST_OF[type(row)].removesuffix("s"),
                "device": snapshot.device,
                **asdict(row),
            }
            if snapshot.patient:
                line["patient"] = snapshot.patient
            if (at := line.get("hour", line.get("at"))) is not None:
                line["time"] = local_time(at, zone)
            if line.get("model"):
                model = models.get(line["model"])
                line["model_labels"] = model.labels if model else "unknown"
                line["model_standing"] = model.standing if model else "unknown"
            _write(file, line)


def _write(file: TextIO, line: dict[str, Any]) -> None:
    file.write(msgspec.json.encode(line).decode() + "\n")
