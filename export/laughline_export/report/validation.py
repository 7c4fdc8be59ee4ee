"""The page that `laughline validate` writes."""

from laughline.models.card import CHANCE_AUC, MIN_AUC
from laughline_export.report import figures
from laughline_export.report.evidence import (
    Results,
    calibration_section,
    confound_section,
    severity,
    worth_of_a_positive,
)
from laughline_export.report.page import Block, Cell, KeyFigures, Report, ReportTable, Section, estimate

_FIGURES = {
    "AUC": ("auc", ".2f"),
    "Sensitivity": ("sensitivity", ".0%"),
    "Specificity": ("specificity", ".0%"),
}
_TERMS = (
    "The AUC is the chance that a patient outscores a control: 0.5 is a coin's toss, and 1 is perfect. "
    "Sensitivity is the share of patients flagged, and specificity the share of controls cleared."
)


def validation_report(results: Results) -> Report:
    cells = {
        name: estimate(results, *how) for name, how in _FIGURES.items() if results.get(how[0]) is not None
    }
    headline = KeyFigures(cells | {"Cut-off": Cell(f"{results['threshold']:.2f}")})
    blocks: list[Block] = [headline, results["summary"], verdict(results)]
    sections = [Section("Result", blocks), Section("Abstentions", [results["abstentions"]["summary"]])]
    if results["auc"] is not None:
        groups = results["within_groups"]
        rows = [
            [name.replace("_", " "), each["people"], *(estimate(each, *how) for how in _FIGURES.values())]
            for name, each in {"everyone": results, **groups}.items()
        ]
        note = "Ranges are 95% intervals. A group needs five people of each label."
        blocks += [
            _TERMS,
            worth_of_a_positive(results),
            *severity(results["updrs"]),
            figures.roc_chart("ROC per person.", {"Model": results["roc"]}),
        ]
        sections += [
            calibration_section(results["calibration"]),
            confound_section(results, results["confounds"], groups),
            Section(
                "Subgroups", [ReportTable("People who are alike", ["Group", "People", *_FIGURES], rows, note)]
            ),
        ]
    subtitle = f"{results['data']} The model is {results['model']}."
    return Report(
        f"Validation of “{results['name']}”", subtitle, sections, [*results["caveats"], *results["notes"]]
    )


def verdict(results: Results) -> str:
    """Return what installing the validated model will change."""
    rule = f"an AUC of {MIN_AUC:.2f} or more, with its interval above {CHANCE_AUC}"
    if results["labels"] != "real":
        return "The labels are not diagnoses, so this changes neither the model's standing nor its cut-off."
    if results["held"] is not None:
        if results["held"]:
            return f"The model held here: it has {rule}. Installed, it gives scores by default."
        return f"The model did not hold here: that needs {rule}. Installed, it scores only when named."
    if results["standing"] == "unvalidated":
        return f"A cut-off alone does not validate a model: that needs patients too, and {rule}."
    where = f" for {results['scope'].words}" if results["scope"] else ""
    return f"Installed, the model flags at this cut-off{where}."
