"""The study's report: the paper's tables, its Gaussian protocol and its future work."""

from collections.abc import Sequence
from typing import Any

from laughline.features.settings import BANKS, MOMENTS, TRACKS
from laughline_export.report import figures
from laughline_export.report.evidence import Results
from laughline_export.report.page import Block, Cell, ReportTable, Section, estimate

_METRICS = {
    "accuracy": "Accuracy",
    "mcc": "MCC",
    "sensitivity": "Sensitivity (TP)",
    "specificity": "Specificity (TN)",
    "false_positive_rate": "FP",
    "false_negative_rate": "FN",
    "auc": "AUC",
}
COLUMNS = list(_METRICS.values())
_CAPTIONS = {
    "table_2": "Table 2: the forest on one moment of one track",
    "table_3": "Table 3: the forest on more and more moments of one track",
    "table_4": "Table 4: the forest on more and more moments of all three tracks",
    "table_5": "Table 5: six SVMs",
    "table_6": "Table 6: the forest on each filter bank",
    "knn": "k nearest neighbours",
    "mlp": "A small neural network",
    "pitch": "Pitch alone, and added to the cepstra",
}
_SIGNS = {"c": "c", "d": "Δ", "dd": "ΔΔ", "mean": "μ", "sd": "SD", "skewness": "skew", "kurtosis": "kurt"}
_PUBLISHED = {"accuracy": 0.83, "mcc": 0.66, "sensitivity": 0.83, "specificity": 0.84, "auc": 0.86}
_WEIGHTS_SHOWN = 15


def sections(results: Results) -> list[Section]:
    return [_classifiers(results), _ablations(results), _gaussian(results), _svms(results), _sweep(results)]


def cells(row: Results, best: Results | None = None) -> list[Cell | None]:
    """Return a row's COLUMNS. Its accuracy and AUC are strong where they equal those of `best`."""
    return [
        estimate(
            row, name, ".0%" if name == "accuracy" else ".2f", strong=row[name] == (best or {}).get(name)
        )
        if name in row
        else None
        for name in _METRICS
    ]


def _name(row: Results) -> str:
    if row["bank"] is None:
        return "Pitch alone"
    parts = [row["bank"].upper() + (" and pitch" if row["pitch"] else "")]
    if row["learner"] != "forest":
        parts.append(row["learner"].replace("nu_", "ν-").replace("knn_", "k = "))
    elif (row["tracks"], row["moments"]) != (TRACKS, MOMENTS):
        parts += ["+".join(_SIGNS[each] for each in row[key]) for key in ("tracks", "moments")]
    return ", ".join(parts)


def _table(key: str, rows: Sequence[Results], *, folded: bool = True, suffix: str = "") -> ReportTable:
    best = {name: max(row.get(name, 0) for row in rows) for name in ("accuracy", "auc")}
    body: list[list[Any]] = [[_name(row), *cells(row, best)] for row in rows]
    columns = ["Input", *COLUMNS]
    if any("per_person" in row for row in rows):
        columns.append("AUC per person")
        for line, row in zip(body, rows, strict=True):
            line.append(estimate(row["per_person"], "auc") if "per_person" in row else None)
    reasons = sorted({row["skipped"] for row in rows if "skipped" in row})
    note = f"Rows without figures were not run: {'; '.join(reasons)}." if reasons else ""
    return ReportTable(_CAPTIONS[key] + suffix, columns, body, note, folded)


def _classifiers(results: Results) -> Section:
    tables = results["tables"]
    knn = [row for row in tables["knn"] if "accuracy" in row]
    lines = {bank.upper(): [row["accuracy"] for row in knn if row["bank"] == bank] for bank in BANKS}
    return Section(
        "Banks and classifiers",
        [
            "Figures are per laugh unless marked, on the same folds throughout. Each table's best "
            "accuracy and AUC are in bold; the best of many is partly luck, so quote the result above.",
            _table("table_6", tables["table_6"], folded=False),
            _table("mlp", tables["mlp"], folded=False),
            _table("pitch", tables["pitch"], folded=False),
            figures.line_chart("k nearest neighbours.", lines, x_label="k", y_label="Accuracy per laugh"),
            _table("table_5", tables["table_5"]),
            _table("knn", tables["knn"]),
        ],
    )


def _ablations(results: Results) -> Section:
    tables = results["tables"]
    rows = [row for row in tables["table_4"] if row["bank"] == results["protocol"]["bank"]]
    estimates = {"+".join(_SIGNS[each] for each in row["moments"]): row for row in rows}
    chart = figures.auc_chart(f"The forest on more and more {rows[0]['bank'].upper()} moments.", estimates)
    return Section(
        "Ablations", [chart, *(_table(key, tables[key]) for key in ("table_2", "table_3", "table_4"))]
    )


def _gaussian(results: Results) -> Section:
    gaussian = results["gaussian_protocol"]
    rows = {
        "The recordings, with people held out": results["per_laugh"],
        "Gaussian protocol": gaussian["forest"],
        "Gaussian protocol, shuffled labels": gaussian["shuffled"],
        "The paper's MFCC forest, on its own draws": _PUBLISHED,
    }
    folds = gaussian["folds"]
    split = f"in {folds} folds" if folds > 1 else "with nine tenths to train and one to test"
    blocks: list[Block] = [
        f"The paper's figures come from vectors drawn from one Gaussian per label. "
        f"Here {gaussian['vectors']:,} were drawn, and used {split}. "
        "Training and test vectors share their Gaussians, so any chance difference between the two "
        "groups is learnt and counted as a success. The row with shuffled labels "
        "shows what the protocol gives when the labels mean nothing.",
        ReportTable(
            "The forest under both protocols",
            ["Tested on", *COLUMNS],
            [[name, *cells(row)] for name, row in rows.items()],
        ),
    ]
    blocks += [
        _table(key, each, suffix=" (Gaussian protocol)") for key, each in gaussian.get("tables", {}).items()
    ]
    return Section("The Gaussian protocol", blocks)


def _svms(results: Results) -> Section:
    tuned = results["nested_svm"]
    weights = {row["feature"]: row["weight"] for row in results["linear_weights"][:_WEIGHTS_SHOWN]}
    chosen = "; ".join(f"{bank.upper()}: {next(iter(row['chosen']))}" for bank, row in tuned.items())
    return Section(
        "Inside the SVMs",
        [
            ReportTable(
                "SVMs whose kernel, C and γ were chosen inside each training fold",
                ["Bank", *COLUMNS],
                [[bank.upper(), *cells(row)] for bank, row in tuned.items()],
                f"Chosen most often. {chosen}.",
            ),
            figures.bar_chart(
                "The linear SVM's largest weights, averaged over the folds. d is Δ, and dd is ΔΔ.",
                weights,
                x_label="Weight per standard deviation; positive points to a patient",
            ),
        ],
    )


def _sweep(results: Results) -> Section:
    title, sweep = "Filters and coefficients", results["sweep"]
    if len(sweep) < 2:
        return Section(title, ["Other filter banks need the recordings, and study exports hold no audio."])
    counts = sorted({row["coefficients"] for row in sweep})
    by_size = {(row["filters"], row["coefficients"]): estimate(row, "auc") for row in sweep}
    rows: list[list[Any]] = [
        [filters, *(by_size.get((filters, count)) for count in counts)]
        for filters in sorted({row["filters"] for row in sweep})
    ]
    columns = ["Filters", *(f"{count} coefficients" for count in counts)]
    note = "The paper has 26 filters and 13 coefficients. Training takes --filters and --coefficients."
    return Section(title, [ReportTable("The forest's AUC per laugh", columns, rows, note)])
