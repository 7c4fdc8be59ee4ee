"""Tests a finished model on a site's own people, or sets its cut-off from their healthy ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from laughline.data.errors import InputError
from laughline.data.scores import CutoffScope
from laughline.models.card import CARD_FORMAT, Card, Validation, has_failed
from laughline.models.model import Model
from laughline.screening.screener import Screener
from laughline_export.bundle import write_model
from laughline_export.data import Floats, Labels
from laughline_export.data.cohort import LABEL_NAMES, MIN_PEOPLE, Cohort, label_cautions
from laughline_export.data.combinations import common_people
from laughline_export.evaluation.assessment import Figures, HeldOut, assess, caveats, summary
from laughline_export.evaluation.bootstrap import exact_interval
from laughline_export.evaluation.by_setting import describe_settings, setting_figures
from laughline_export.evaluation.calibration import calibration
from laughline_export.evaluation.metrics import roc
from laughline_export.evaluation.threshold import TARGET_SPECIFICITY, specificity_first
from laughline_export.screening.predictions import PREDICTIONS_FILE, predictions, write_rows

MIN_HEALTHY = 20  # with fewer, the second highest score cannot stand for one healthy person in ten
_SITE_CAVEAT = "In this site's validation: "


@dataclass(frozen=True)
class ScoredCohort:
    cohort: Cohort  # the examples that got a score
    scores: Floats
    listed: dict[str, int]  # everyone's label, scored or not
    abstentions: list[tuple[str, str]]  # the subject and reason of each example without a score


def score_cohort(model: Model, cohort: Cohort) -> ScoredCohort:
    """Score every example as a device would, those with a problem included."""
    learnt = set(model.card.training.fingerprints)
    if heard := {person.subject for person, _ in cohort.rows if person.fingerprint in learnt}:
        note = f"Left out {len(heard)} whom the model learnt from: on them it would look better than it is."
        others = [row for row in cohort.rows if row[0].subject not in heard]
        if not others:
            raise InputError(f"{cohort.source}: the model learnt from all of these people; test it on others")
        cohort = replace(cohort, rows=others, notes=[*cohort.notes, note])
    screener = Screener(model, named=True)
    found = [
        screener.score(partial(np.asarray, each.inputs), each.problem, each.setting)
        for _, each in cohort.rows
    ]
    values, subjects = np.array([score.value for score in found], float), cohort.column("subject")
    kept = np.flatnonzero(np.isfinite(values))
    abstentions = [(name, s.abstained) for name, s in zip(subjects, found, strict=True) if s.abstained]
    listed = dict(zip(subjects, cohort.column("label"), strict=True))
    return ScoredCohort(cohort.subset(kept), values[kept], listed, abstentions)


def score_combination(model: Model, parts: Sequence[ScoredCohort]) -> ScoredCohort:
    """Score each person who has a score for every part."""
    cohort = common_people([part.cohort for part in parts])
    means = [dict(zip(p.cohort.names, p.cohort.means(p.scores), strict=True)) for p in parts]
    scores = np.array([model.score(np.array([each[name] for each in means])) for name in cohort.names])
    listed = {name: label for part in parts for name, label in part.listed.items()}
    abstentions = [each for part in parts for each in part.abstentions]
    lacking = [(name, f"no_{p.cohort.inputs.kind}") for p in parts for name in listed if name not in p.listed]
    return ScoredCohort(cohort, scores, listed, abstentions + lacking)


def validate_model(
    model: Model,
    scored: ScoredCohort,
    directory: Path,
    *,
    specificity: float = TARGET_SPECIFICITY,
    seed: int = 0,
) -> Figures:
    """Write the model with its new evidence, and each person's score. Return the results."""
    cohort = scored.cohort
    is_test = 1 in scored.listed.values()  # with no patients, only a cut-off is set
    abstentions = _abstentions(scored)
    _require_people(cohort, is_test, abstentions["summary"])
    means = cohort.means(scored.scores)
    scope = cohort.scope if model.card.scope else None  # else one cut-off holds for all
    evidence = model.evidence.within(scope.task, scope.language, scope.text) if scope else model.evidence
    threshold = evidence.threshold if is_test else specificity_first(means, specificity)
    held_out = [HeldOut(scored.scores, np.full(len(scored.scores), threshold))]
    if is_test:
        figures, charts = _test_figures(cohort, held_out, seed), _chart_data(cohort.person_labels, means)
    else:
        figures, charts = _cutoff_figures(means, threshold, scope), {}
    if is_test and cohort.settings.size:
        figures = _with_settings(figures, model.card, scored, threshold)
    warnings = caveats(figures) if is_test else []
    figures["abstentions"] = abstentions
    validation = Validation(
        where="site",
        data=f"{cohort.description}, in {cohort.source}.",
        labels=cohort.origin,
        evaluation=figures,
        threshold=None if is_test else threshold,
        scope=scope,
    )
    validated = _write_copy(model, validation, warnings, directory)
    write_rows(directory / PREDICTIONS_FILE, _everyone(scored, predictions(cohort, held_out)))
    return {
        "model": model.id,
        "name": model.card.name,
        "data": validation.data,
        "labels": cohort.origin,
        "auc": None,
        **figures,
        **charts,
        "threshold": threshold,
        "scope": scope,
        "held": validation.held if is_test else None,
        "standing": validated.card.standing,
        "caveats": _report_caveats(validated, cohort, warnings),
        "notes": cohort.notes,
    }


def _abstentions(scored: ScoredCohort) -> dict[str, Any]:
    """Count who got no score, since a model that declines the hardest people looks better than it is."""
    unscored = Counter(label for name, label in scored.listed.items() if name not in scored.cohort.names)
    listed, reasons = Counter(scored.listed.values()), Counter(reason for _, reason in scored.abstentions)
    causes = ", ".join(f"{reason.replace('_', ' ')}: {count}" for reason, count in reasons.most_common())
    groups = " and ".join(
        f"{unscored[label]} of {listed[label]} {name}"
        for label, name in [(1, "patients"), (0, "controls")]
        if listed[label]
    )
    return {
        "patients": unscored[1],
        "controls": unscored[0],
        "share": unscored.total() / listed.total(),
        "reasons": dict(reasons),
        "summary": f"{groups} got no score."
        + (f" Sounds without one, by cause: {causes}." if causes else ""),
    }


def _require_people(cohort: Cohort, is_test: bool, abstentions: str) -> None:
    controls, patients = np.bincount(cohort.person_labels, minlength=2)
    has_enough = min(controls, patients) >= MIN_PEOPLE if is_test else controls >= MIN_HEALTHY
    if not has_enough:
        raise InputError(
            f"{cohort.source}: too few people: {patients} patients and {controls} controls were scored. "
            f"A test needs {MIN_PEOPLE} of each, and a cut-off needs {MIN_HEALTHY} healthy people alone. "
            + " ".join([abstentions, *cohort.notes])
        )


def _test_figures(cohort: Cohort, held_out: list[HeldOut], seed: int) -> Figures:
    figures = assess(cohort, held_out, seed)
    return figures | {"summary": summary(figures, "at this site")}


def _with_settings(figures: Figures, card: Card, scored: ScoredCohort, threshold: float) -> Figures:
    """Add a laugh model's figures in each setting.

    Where these people were not heard, the earlier ones stand.
    """
    measured = setting_figures(scored.cohort, scored.scores[:, None], np.full(len(scored.scores), threshold))
    earlier = card.latest_test.evaluation if card.latest_test else card.evaluation
    settings = earlier.get("settings", {}) | measured
    scoring = [each for each in card.offsets if not has_failed(settings, each)]
    return figures | {
        "settings": settings,
        "summary": f"{figures['summary']} {describe_settings(settings, scoring)}",
    }


def _chart_data(labels: Labels, means: Floats) -> Figures:
    return {"roc": roc(labels, means), "calibration": calibration(labels, means)}


def _cutoff_figures(means: Floats, threshold: float, scope: CutoffScope | None) -> Figures:
    where = f" for {scope.words}" if scope else ""
    cleared = float(np.mean(means < threshold))
    low, high = exact_interval(cleared, len(means))
    return {
        "people": len(means),
        "specificity": cleared,
        "specificity_interval": [low, high],
        "summary": (
            f"A cut-off of {threshold:.2f}{where} was set on {len(means)} healthy people at this site, and "
            f"clears {cleared:.0%} of them ({low:.0%} to {high:.0%}). "
            "How many patients it flags is unknown."
        ),
    }


def _report_caveats(model: Model, cohort: Cohort, warnings: list[str]) -> list[str]:
    earlier = [each for each in model.card.warnings if each.removeprefix(_SITE_CAVEAT) not in warnings]
    return [*label_cautions(cohort.origin), *warnings, *_scope_caveats(model, cohort), *earlier]


def _scope_caveats(model: Model, cohort: Cohort) -> list[str]:
    if (scope := cohort.scope) is None or model.evidence.cutoff(
        scope.task, scope.language, scope.text
    ) is not None:
        return []
    return [
        f"No cut-off was set for {scope.words}, so there the score ranks and flags nobody. "
        f"To set one, validate with {MIN_HEALTHY} or more healthy people alone."
    ]


def _write_copy(model: Model, validation: Validation, warnings: list[str], directory: Path) -> Model:
    """Write the model with one more validation. A real test's warnings replace those of the last."""
    said = model.card.caveats
    if "auc" in validation.evaluation and validation.labels == "real":
        said = [each for each in said if not each.startswith(_SITE_CAVEAT)]
        said += [_SITE_CAVEAT + each for each in warnings]
    card = structs.replace(
        model.card, format=CARD_FORMAT, validations=[*model.card.validations, validation], caveats=said
    )
    return write_model(directory, card, {name: (model.directory / name).read_bytes() for name in card.graphs})


def _everyone(scored: ScoredCohort, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the rows of those who were scored, and a blank one with the reason for each who was not."""
    known, reasons = {row["subject"]: row for row in rows}, dict(scored.abstentions)
    blank = dict.fromkeys(rows[0]) | {"scored": 0, "label_origin": scored.cohort.origin}
    return [
        (known[name] | {"abstained": None})
        if name in known
        else (blank | {"subject": name, "label": LABEL_NAMES[label], "abstained": reasons[name]})
        for name, label in sorted(scored.listed.items())
    ]
