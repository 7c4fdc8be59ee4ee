"""The UPDRS study's report."""

from typing import Any

from laughline_export.papers.updrs.study import FOLDS, INNER_FOLDS, MIN_PEOPLE
from laughline_export.report.figures import bar_chart
from laughline_export.report.page import Block, Cell, Report, ReportTable, Section, estimate

_NAMES = {
    "mean": "The training mean",
    "voice": "Voice alone",
    "first_visit": "The first visit, carried forward",
    "first_visit_and_drift": "The first visit, plus the mean change",
    "first_visit_and_voice": "The first visit, plus change in the voice",
}
_METHOD = (
    f"People are held out in up to {FOLDS} folds. {INNER_FOLDS} folds inside each choose among three ridge "
    "regressions and LightGBM. Where people have later visits, only those are tested, so that every estimate "
    "meets the same recordings. Each person counts once, and the 95% intervals resample people."
)


def verdict(target: str, found: dict[str, Any]) -> str:
    errors = {name: f"{each['mae']:.1f}" for name, each in found["errors"].items()}
    alone = (
        f"{target.capitalize()} UPDRS: voice alone is off by {errors['voice']} points, "
        f"and the mean by {errors['mean']}."
    )
    if "first_visit" not in errors:
        return (
            f"{alone} Carrying the first visit forward could not be tested: that needs a `visit`, `day` or "
            f"`date` column, and {MIN_PEOPLE} people with a later visit."
        )
    outcome = (
        "The voice beats every baseline."
        if found["beats_baselines"]
        else "The voice does not beat the baselines."
    )
    return (
        f"{alone} The first visit carried forward is off by {errors['first_visit']}, by "
        f"{errors['first_visit_and_drift']} with the mean change added, and by "
        f"{errors['first_visit_and_voice']} with the voice. {outcome}"
    )


def study_report(results: dict[str, Any]) -> Report:
    sections = [_section(target, results[target]) for target in results["targets"]]
    return Report(
        "UPDRS from the voice", results["source"], [*sections, Section("Method", [_METHOD])], results["notes"]
    )


def _section(target: str, found: dict[str, Any]) -> Section:
    errors, gains = found["errors"], found["gains"]
    rows: list[list[Cell | str]] = [[_NAMES[name], estimate(each, "mae")] for name, each in errors.items()]
    against: list[list[Cell | str]] = [
        [_NAMES[baseline], *(estimate(gains[model][baseline], "gain") for model in gains)]
        for baseline in gains["voice"]
    ]
    caption = f"{found['recordings']} recordings from {found['people']} people"
    note = "Above zero, the model is better. It beats a baseline only if the whole interval is."
    bars = {_NAMES[name]: each["mae"] for name, each in errors.items()}
    blocks: list[Block] = [
        verdict(target, found),
        bar_chart(f"{caption}.", bars, "Mean absolute error, in points"),
        ReportTable("Mean absolute error", ["Estimate", "Points"], rows),
        ReportTable(
            "Points gained over each baseline",
            ["Baseline", *(_NAMES[model] for model in gains)],
            against,
            note,
        ),
    ]
    return Section(f"{target.capitalize()} UPDRS", blocks)
