"""The study's report: the result, and how far to trust it."""

from laughline_export.data.cohort import label_cautions
from laughline_export.papers.laugh import paper_sections
from laughline_export.report import figures
from laughline_export.report.evidence import (
    Results,
    calibration_section,
    confound_section,
    severity,
    worth_of_a_positive,
)
from laughline_export.report.page import Block, Cell, KeyFigures, Report, ReportTable, Row, Section, estimate

_UNITS = {"Per person": "per_person", "Per laugh": "per_laugh"}


def study_report(results: Results) -> Report:
    cohort, origin = results["cohort"], results["labels"].replace("_", "-")
    title = "Screening from laughter" + ("" if origin == "real" else f" ({origin})")
    sections = [
        _result(results),
        _chance(results),
        calibration_section(results["calibration"]["per_person"]),
        confound_section(results["per_person"], results["confounds"], results["within_groups"]),
        _laugh_count(results["by_laugh_count"]),
    ]
    return Report(
        title,
        f"{cohort['description']}, in {cohort['source']}. After Terriza et al. (2022).",
        [*sections, *paper_sections.sections(results)],
        [*label_cautions(results["labels"]), *results["caveats"], *cohort["notes"]],
    )


def _result(results: Results) -> Section:
    person, protocol = results["per_person"], results["protocol"]
    bank = protocol["bank"]
    rows = [[name, *paper_sections.cells(results[key])] for name, key in _UNITS.items()]
    roc = {
        "laugh": {name.upper(): each for name, each in results["roc"].items()},
        "person": {bank.upper(): person["roc"]},
    }
    blocks: list[Block] = [
        KeyFigures(
            {
                "AUC per person": estimate(person, "auc"),
                "AUC per laugh": estimate(results["per_laugh"], "auc"),
                "Sensitivity": estimate(person, "sensitivity", ".0%"),
                "Specificity": estimate(person, "specificity", ".0%"),
                "p-value": Cell(f"{results['permutation']['p_value']:.3f}", "against chance"),
            }
        ),
        f"This is the paper's forest of {protocol['trees']} trees on {bank.upper()} moments, "
        f"chosen before any result was seen. It was tested in {protocol['folds']} folds, each holding out "
        "whole people. A person's score is the mean of their laughs, and 0.5 or more is positive. "
        "Ranges are 95% intervals, in which each person counts once.",
        ReportTable("The forest, on people held out", ["Judged", *paper_sections.COLUMNS], rows),
        worth_of_a_positive(person),
        Row([figures.roc_chart(f"ROC per {unit}.", curves) for unit, curves in roc.items()]),
        *severity(results["updrs"]),
    ]
    return Section("Result", blocks)


def _chance(results: Results) -> Section:
    test = results["permutation"]
    null, observed = test["null"], test["observed"]
    text = (
        f"The labels were dealt out again among the people {len(null)} times, and a small forest was "
        f"tested in five folds on each. Its AUC on the real labels, {observed:.2f}, was reached in "
        f"{sum(value >= observed for value in null)} of them, so the result "
        f"{'beats' if test['passed'] else 'does not beat'} chance (p = {test['p_value']:.3f})."
    )
    return Section(
        "Chance", [text, figures.null_chart("AUC per person under shuffled labels.", null, observed)]
    )


def _laugh_count(curve: list[Results]) -> Section:
    if len(curve) < 2:
        return Section(
            "Laughs per person", ["Too few people have several laughs to show what more would add."]
        )
    lines = {"Accuracy": [each["accuracy"] for each in curve], "AUC": [each["auc"] for each in curve]}
    caption = f"The {curve[0]['people']} people with {len(curve)} laughs or more, judged by some at random."
    return Section("Laughs per person", [figures.line_chart(caption, lines, "Laughs averaged", "Per person")])
