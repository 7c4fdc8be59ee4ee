"""The combination's part of a report."""

from typing import Any

from laughline.data.sounds import SOUND_KINDS
from laughline_export.report.page import Cell, Section, Table, estimate


def combination_section(found: dict[str, Any]) -> Section:
    rows: list[list[Cell | str | None]] = [
        [
            f"{SOUND_KINDS[kind].plural.capitalize()} alone",
            estimate(found[kind], "auc"),
            estimate(found[kind], "gain"),
        ]
        for kind in found["parts"]
    ]
    rows.append(["Combined", estimate(found, "auc", strong=True), None])
    note = "The same people and folds in every row. Intervals are 95%, from resampling people."
    table = Table("Each person's score", ["Evidence", "AUC", "Gained by combining"], rows, note)
    sounds = " and ".join(SOUND_KINDS[kind].plural for kind in found["parts"])
    return Section(f"{sounds.capitalize()} together", [found["summary"], table])
