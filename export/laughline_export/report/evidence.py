"""The parts of a report that say how far a result can be trusted."""

from collections.abc import Mapping
from typing import Any

from laughline_export.evaluation.metrics import ppv_at
from laughline_export.report import figures
from laughline_export.report.page import Block, Cell, ReportTable, Section, estimate

Results = Mapping[str, Any]

_PREVALENCE = 0.01


def worth_of_a_positive(person: Results) -> str:
    """Say how many positives would be right, as a range: few controls say little of rare false alarms."""
    ends = zip(person["sensitivity_interval"], person["specificity_interval"], strict=True)
    low, high = (ppv_at(_PREVALENCE, sensitivity=each[0], specificity=each[1]) for each in ends)
    return (
        f"Where {_PREVALENCE:.0%} of people are ill, between {low:.0%} and {high:.0%} of this test's "
        "positives would be right, going by the ends of those intervals."
    )


def severity(updrs: Results | None) -> list[str]:
    text = (
        "Among {patients} patients, the score's rank correlation with UPDRS is {rho:.2f} (p = {p_value:.3f})."
    )
    return [text.format_map(updrs)] if updrs else []


def calibration_section(fit: Results) -> Section:
    text = (
        f"The Brier score per person is {fit['brier']:.3f}; always guessing the share of patients gives "
        f"{fit['chance_brier']:.3f}, and lower is better."
    )
    return Section("Calibration", [text, figures.calibration_chart("The diagonal is perfect.", fit)])


def confound_section(everyone: Results, confounds: Results, groups: Results) -> Section:
    rows: list[list[Any]] = []
    for name in dict.fromkeys(["age", "sex", "site", "background", *confounds]):
        if each := confounds.get(name):
            verdict = Cell("flagged", strong=True) if each["flagged"] else "not flagged"
            rows.append([name.replace("_", " ").capitalize(), each["people"], estimate(each, "auc"), verdict])
        else:
            rows.append([name.capitalize(), None, None, "not known for enough people"])
    blocks: list[Block] = [
        "Each of these was used alone to tell patients from controls. If one does well, the model may be "
        "hearing it and not the disease. The background is the sound of each recording's quietest moments.",
        ReportTable("The label, predicted from one thing alone", ["Input", "People", "AUC", "Verdict"], rows),
    ]
    alike = {f"{name.replace('_', ' ')} ({each['people']})": each for name, each in groups.items()}
    chart = figures.auc_chart("Among people who are alike (and how many).", {"everyone": everyone, **alike})
    return Section("Confounds", [*blocks, chart])
