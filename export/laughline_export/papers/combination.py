"""Whether several kinds of sound together beat each alone, and the report on that."""

from typing import Any

from laughline.data.sounds import SOUND_KINDS
from laughline_export.data.cohort import Cohort, label_cautions
from laughline_export.data.cohort_source import CohortSource
from laughline_export.data.combinations import combinable
from laughline_export.data.manifest import Manifest
from laughline_export.report.page import Cell, Report, ReportTable, Section, estimate
from laughline_export.screening.combined import assess_combination
from laughline_export.screening.plan import TrainingPlan


def study_if_combinable(
    source: CohortSource, manifest: Manifest, plan: TrainingPlan
) -> dict[str, Any] | None:
    """Return the combination's figures, if enough of the people have several kinds of sound."""
    if not combinable([(each, str(each.sound)) for each in manifest.recordings]):
        return None
    figures, _, _ = assess_combination(source.parts(manifest, plan.seed), plan)
    return figures


def combination_report(found: dict[str, Any], cohort: Cohort) -> Report:
    section = combination_section(found)
    return Report(section.title, cohort.source, [section], [*label_cautions(cohort.origin), *found["notes"]])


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
    table = ReportTable("Each person's score", ["Evidence", "AUC", "Gained by combining"], rows, note)
    sounds = " and ".join(SOUND_KINDS[kind].plural for kind in found["parts"])
    return Section(f"{sounds.capitalize()} together", [found["summary"], table])
