"""The vowel study's report, with each figure beside the paper's."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from laughline_export.papers.combination import combination_section
from laughline_export.papers.vowel.best import AVERAGED
from laughline_export.papers.vowel.published import FIGURES, SEVEN
from laughline_export.papers.vowel.repeated import METRICS
from laughline_export.papers.vowel.selection import INNER_REPEATS, KEPT
from laughline_export.papers.vowel.study import CURVE_STEPS, GRID, Results
from laughline_export.report.figures import auc_chart, bar_chart, line_chart, null_chart
from laughline_export.report.page import Block, Cell, KeyFigures, Report, ReportTable, Row, Section

ESTIMATES = {
    "paper_protocol": "The paper's protocol",
    "shuffled": "Shuffled labels",
    "nested": "Nested",
    "best_nested": "Best nested",
}
_COLUMNS = ("F1", "AUC", "Accuracy", "Sensitivity", "Specificity", "PPV")
_PEOPLE_NOTE = "Means over the folds. Intervals are 95%, from resampling people."
_SPLIT_NOTE = (
    "Intervals are the paper's kind, from the spread of the folds. They shrink with every repeat, "
    "and say nothing about other people."
)


def study_report(results: Results) -> Report:
    cohort, design = results["cohort"], results["design"]
    subtitle = (
        f"{cohort['source']}: {cohort['patients']} patients and {cohort['controls']} controls, "
        f"{cohort['predictors']} predictors, {design['folds']} folds repeated {design['repeats']} times"
    )
    cautions = list(cohort["notes"])
    if cohort["from_audio"]:
        cautions.append(
            "These are not the paper's people or its scales: its figures are shown for reference."
        )
    sections = [section(results) for section in (_result, _learners, _selection, _seven, _variants, _best)]
    if combination := results.get("combined"):
        sections.append(combination_section(combination))
        cautions = list(dict.fromkeys([*cautions, *combination["notes"]]))
    return Report("Gradient boosting on sustained vowels", subtitle, sections, cautions)


def _result(results: Results) -> Section:
    shuffled = results["shuffled"]
    rows = [
        _row("Published: its seven features", FIGURES["seven"]),
        _row("Published: Naranjo et al.", FIGURES["naranjo"]),
        *(_row(label, results[key]) for key, label in ESTIMATES.items()),
    ]
    note = (
        f"{_PEOPLE_NOTE} The published row has the paper's own, narrower kind. "
        f"The shuffled row spans {len(shuffled['aucs'])} shuffles of {shuffled['repeats']} "
        f"repeats each. The two nested rows have {results['design']['nested_repeats']} repeats, and the "
        f"first of them ranks predictors by {INNER_REPEATS} more inside each training fold."
    )
    return Section(
        "Result",
        [
            KeyFigures({f"{label}: AUC": _cell(results[key], "auc") for key, label in ESTIMATES.items()}),
            f"The paper ranks the predictors on everyone and then cross-validates the top {KEPT}, so the "
            "test folds help to choose them, and even shuffled labels reach an AUC of "
            f"{shuffled['auc']:.2f} where chance is 0.50. "
            "The nested estimate ranks them inside each training fold, so its "
            f"{results['nested']['auc']:.2f} is what that method can be expected to give on new people.",
            ReportTable("The paper's protocol, and its controls", ["Estimate", *_COLUMNS], rows, note),
            auc_chart("The four estimates.", {label: results[key] for key, label in ESTIMATES.items()}),
            null_chart(
                "The paper's protocol on shuffled labels.", shuffled["aucs"], results["paper_protocol"]["auc"]
            ),
        ],
    )


def _learners(results: Results) -> Section:
    def table(caption: str, kind: str, note: str) -> ReportTable:
        rows = [_row(name, found, kind) for name, found in results["learners"].items()]
        published = _row("Published: LightGBM", FIGURES["all_predictors"])
        return ReportTable(
            caption, ["Learner", *_COLUMNS], [published, *rows], note, folded=kind != "interval"
        )

    return Section(
        "Seven learners",
        [
            table(f"On all {results['cohort']['predictors']} predictors", "interval", _PEOPLE_NOTE),
            table("The same, with the paper's kind of interval", "split_interval", _SPLIT_NOTE),
        ],
    )


def _selection(results: Results) -> Section:
    top = dict(list(results["importance"].items())[:CURVE_STEPS])
    curve, steps = results["curve"], range(1, CURVE_STEPS + 1)
    theirs = results["paper_seven"]["features"]
    shared = len(set(theirs) & set(results["paper_protocol"]["features"]))
    peak = max(steps, key=lambda step: curve[step - 1]["auc"])
    lines = {name.upper(): [each[name] for each in curve] for name in ("auc", "f1")}
    rows = [
        _row(f"{step}. {name}", found, "split_interval")
        for step, name, found in zip(steps, top, curve, strict=True)
    ]
    marked = {f"{name}{' *' if name in theirs else ''}": share for name, share in top.items()}
    models = results["design"]["repeats"] * results["design"]["folds"]
    text = f"The paper's curve peaks at {KEPT} predictors, and this one's AUC at {peak}."
    charts = [
        bar_chart(
            f"Mean of {models} LightGBM models. * is one of the paper's seven.", marked, "Share of gain"
        ),
        line_chart("Adding predictors in that order.", lines, "Predictors", "Mean over the folds"),
    ]
    table = ReportTable("Each step of the curve", ["Added", *_COLUMNS], rows, _SPLIT_NOTE, folded=True)
    return Section("Importance and selection", [f"{text} The top {KEPT} share {shared}.", Row(charts), table])


def _seven(results: Results) -> Section:
    runs = range(1, results["cohort"]["runs"] + 1)

    def p_values(measure: str, chosen: int = 0) -> list[Cell | str]:
        cells = zip(runs, results["t_tests"][measure], strict=True)
        return [measure, *(Cell(f"{p:.2g}", strong=run == chosen) for run, p in cells)]

    rows = [
        _row("Published", FIGURES["seven"]),
        _row("Here", results["paper_seven"], "split_interval"),
        _row("Here, resampling people", results["paper_seven"]),
    ]
    columns = ["Measure", *(f"Run {run}" for run in runs)]
    note = "Bold is the run that the paper selected. It reports p < 0.05 in every run, and least in that one."
    kinds = "The first two rows have the paper's kind of interval."
    blocks: list[Block] = [
        "The paper chose these on all of its people, so on its table they carry the same optimism.",
        ReportTable("LightGBM on the seven", ["", *_COLUMNS], rows, kinds),
        ReportTable("Two-tailed t-tests: p-values", columns, [p_values(*each) for each in SEVEN], note),
        ReportTable(
            "t-tests of all 44 measures", columns, list(map(p_values, results["t_tests"])), folded=True
        ),
    ]
    return Section("The paper's seven features", blocks)


def _variants(results: Results) -> Section:
    variants = [
        ("5 folds, the paper's seven", "five_fold", "five_fold"),
        (f"5 folds, the top {KEPT} here", "kept_five_fold", "five_fold"),
        ("10 folds, the paper's seven", "ten_fold", "ten_fold"),
        (f"10 folds, the top {KEPT} here", "kept_ten_fold", "ten_fold"),
        ("Runs averaged, the paper's seven", "averaged_seven", "averaged_runs"),
        ("Runs averaged, all measures", "averaged_runs", "averaged_runs"),
    ]
    rows = [
        [label, _cell(FIGURES[theirs], "f1"), *_row(label, results[ours], "split_interval")[1:]]
        for label, ours, theirs in variants
    ]
    grid = [
        _row(" / ".join(f"{each[name]:g}" for name in GRID), each, "split_interval")
        for each in results["grid"]
    ]
    aucs = [each["auc"] for each in results["grid"]]
    settings = ["Learning rate / feature fraction / bagging fraction", *_COLUMNS]
    blocks: list[Block] = [
        ReportTable(
            "Other folds, and averaged runs", ["Variant", "Published F1", *_COLUMNS], rows, _SPLIT_NOTE
        ),
        f"Over {len(grid)} settings of LightGBM on the paper's seven, at {results['design']['grid_repeats']} "
        f"repeats, the AUC runs from {min(aucs):.3f} to {max(aucs):.3f}. The paper found no significant "
        "difference. No other result here uses this search.",
        ReportTable("The grid", settings, grid, _SPLIT_NOTE, folded=True),
    ]
    return Section("Variants and grid search", blocks)


def _best(results: Results) -> Section:
    chosen = [
        [name, f"{share:.0%}"] for name, share in Counter(results["best_nested"]["chosen"]).most_common()
    ]
    text = (
        f"Each training fold tests {len(chosen)} candidates, fixed beforehand, by a cross-validation "
        f"of its own. The best {AVERAGED} are averaged, and only then meet the test fold."
    )
    return Section(
        "Best nested", [text, ReportTable("The candidates", ["Candidate", "Folds that chose it"], chosen)]
    )


def _row(label: str, found: Mapping[str, Any], kind: str = "interval") -> list[Cell | str | None]:
    return [label, *(_cell(found, name, kind) if name in found else None for name in METRICS)]


def _cell(found: Mapping[str, Any], name: str, kind: str = "interval") -> Cell:
    """Return a figure and its interval, to three decimals as the paper prints them."""
    return Cell(f"{found[name]:.3f}", " to ".join(f"{end:.3f}" for end in found.get(f"{name}_{kind}", ())))
