"""Fits a model with its calibration, threshold and domain, and tests all of that on people held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from laughline.features.echo import LOG_LENGTH
from laughline.models.card import Domain
from laughline.models.model import distance
from laughline_export.data import Floats, Labels, Rows
from laughline_export.data.cohort import MIN_PEOPLE, Cohort, people
from laughline_export.evaluation.assessment import AS_RECORDED, ELSEWHERE, HeldOut
from laughline_export.evaluation.by_setting import setting_figures
from laughline_export.evaluation.folds import Fold, subject_folds
from laughline_export.evaluation.threshold import sensitivity_first
from laughline_export.parallel import in_parallel
from laughline_export.screening.ensemble import Ensemble, Platt
from laughline_export.screening.offsets import fit_offsets, with_offsets
from laughline_export.screening.plan import TrainingPlan

FOLDS = 10
_GROUPS = MIN_PEOPLE  # of folds. No cohort has fewer folds than this
# A sound is unfamiliar when it lies a tenth further out than all but one in a hundred of the held-out ones.
_DOMAIN_QUANTILE = 0.99
_DOMAIN_MARGIN = 1.1
_SMALLEST_SCALE = 1e-6
_VOTE, _DISTANCE = 0, 1  # along the last axis of what `_votes` returns


@dataclass(frozen=True)
class Calibration:
    """What is set on some people's held-out votes. `means` holds each one's score."""

    platt: Platt
    threshold: float
    offsets: dict[str, float]  # of each setting that laughs were heard in
    limit: float  # of the domain
    means: Floats


@dataclass(frozen=True)
class CrossValidation:
    held_out: HeldOut
    folds: list[Calibration]  # each set without that fold's people
    whole: Calibration  # for the model that learns from everyone


def weighted_rows(cohort: Cohort) -> tuple[Floats, Labels, Floats]:
    """Return every usable version as a row, with its label and weight.

    The weights sum to the number of people, half for each label. The copies of a sound together weigh as
    much as the sound itself.
    """
    example, version = np.nonzero(np.isfinite(cohort.versions).all(axis=2))
    labels = cohort.labels[example]
    person_labels, person = people(labels, cohort.subjects[example])
    shares = np.where(version == 0, max(1, cohort.versions.shape[1] - 1), 1)
    weights = shares / np.bincount(person, shares)[person] / np.bincount(person_labels)[labels]
    return cohort.versions[example, version], labels, weights * len(person_labels) / 2


def outer_folds(cohort: Cohort, seed: int) -> list[Fold]:
    return subject_folds(cohort.labels, cohort.subjects, folds=FOLDS, seed=seed)


def cross_validate(cohort: Cohort, plan: TrainingPlan, repeat: int = 0) -> CrossValidation:
    """Run a nested cross-validation, in which a fold's calibration comes from models that never heard it.

    The folds are dealt into five groups, and an inner model leaves out two of them. Its votes on either
    group serve the other's folds, so ten inner models do the work of forty.
    """
    folds = outer_folds(cohort, plan.seed + repeat)
    outer, inner = _nested_votes(cohort, [test for _, test in folds], plan)
    scores, familiar = np.empty(outer.shape[:2]), np.empty(outer.shape[:2], bool)
    thresholds, calibrations = np.empty(len(outer)), []
    for number, (train, test) in enumerate(folds):
        unheard = _joined([votes for pair, votes in inner.items() if number % _GROUPS in pair])
        calibration = _calibrate(cohort.subset(train), unheard[train], plan)
        calibrations.append(calibration)
        scaled = calibration.platt(outer[test, :, _VOTE])
        scores[test] = with_offsets(cohort.subset(test), scaled, calibration.offsets)
        familiar[test] = outer[test, :, _DISTANCE] <= calibration.limit
        thresholds[test] = calibration.threshold
    given = np.where(familiar, scores, np.nan)
    by_setting = setting_figures(cohort, given, thresholds) if cohort.settings.size else {}
    held_out = HeldOut(scores[:, 0], thresholds, _by_condition(cohort, given), by_setting)
    return CrossValidation(held_out, calibrations, _calibrate(cohort, outer, plan))


def _nested_votes(
    cohort: Cohort, tests: list[Rows], plan: TrainingPlan
) -> tuple[Floats, dict[tuple[int, int], tuple[Rows, Floats]]]:
    """Return the outer models' votes on everyone, and for each pair of groups its rows and their votes."""
    pairs = list(combinations(range(_GROUPS), 2))
    inner_tests = [np.concatenate(tests[first::_GROUPS] + tests[second::_GROUPS]) for first, second in pairs]
    left_out = tests + inner_tests
    votes = in_parallel(_votes, [(cohort, rows, plan) for rows in left_out], "nested folds")
    found = list(zip(left_out, votes, strict=True))
    return _joined(found[: len(tests)]), dict(zip(pairs, found[len(tests) :], strict=True))


def _by_condition(cohort: Cohort, scores: Floats) -> dict[str, Floats]:
    """Name the columns of (examples, versions and probes): as recorded, the first copy, and each probe."""
    versions = cohort.versions.shape[1]
    named = {AS_RECORDED: scores[:, 0]}
    if versions > 1:
        named[ELSEWHERE] = scores[:, 1]
    return named | dict(zip(cohort.probes, scores.T[versions:], strict=True))


def domain_of(cohort: Cohort, rows: Floats, limit: float) -> Domain:
    centre, scale = _centre_and_scale(rows, cohort.inputs.leeway)
    maxima = {}
    if LOG_LENGTH in cohort.inputs.names:  # a weak laugh is slow, so a long one would pass for weak
        log_lengths = rows[:, cohort.inputs.names.index(LOG_LENGTH)]
        maxima[LOG_LENGTH] = round(
            np.quantile(log_lengths, _DOMAIN_QUANTILE) + np.log(_DOMAIN_MARGIN), 4
        ).item()
    return Domain(centre.round(7).tolist(), scale.round(7).tolist(), round(limit, 4), maxima)


def _votes(cohort: Cohort, left_out: Rows, plan: TrainingPlan) -> Floats:
    """Return (left_out, versions and probes, 2): each one's vote, and its distance from what was learnt."""
    learnt = weighted_rows(cohort.subset(np.setdiff1d(np.arange(len(cohort.rows)), left_out)))
    rows = np.hstack([cohort.versions[left_out], *(each[left_out, None] for each in cohort.probes.values())])
    votes = Ensemble(plan).fit(*learnt).predict_proba(np.nan_to_num(np.concatenate(rows)))[:, 1]
    distances = distance(rows, *_centre_and_scale(learnt[0], cohort.inputs.leeway))
    return np.stack([votes.reshape(distances.shape), distances], axis=-1)


def _joined(parts: Sequence[tuple[Rows, Floats]]) -> Floats:
    """Put the votes in the cohort's order. Where several models voted on a row, the first one counts."""
    rows, votes = map(np.concatenate, zip(*parts, strict=True))
    return np.asarray(votes[np.unique(rows, return_index=True)[1]])


def _calibrate(cohort: Cohort, held_out: Floats, plan: TrainingPlan) -> Calibration:
    usable = np.isfinite(cohort.versions).all(axis=2)
    votes, distances = held_out[:, : usable.shape[1]][usable].T
    platt = Platt.fit(votes, *weighted_rows(cohort)[1:])
    scores = platt(held_out[:, :, _VOTE])
    threshold = sensitivity_first(cohort.person_labels, cohort.means(scores[:, 0]), plan.sensitivity)
    offsets = fit_offsets(cohort, scores, threshold, plan.sensitivity)
    reach = np.quantile(distances, _DOMAIN_QUANTILE)
    if cohort.settings.size:  # noise makes a laugh's copies alike, so the furthest out are the recordings
        reach = max(reach, np.quantile(held_out[:, 0, _DISTANCE], _DOMAIN_QUANTILE))
    limit = _DOMAIN_MARGIN * float(reach)
    return Calibration(
        platt, threshold, offsets, limit, cohort.means(with_offsets(cohort, scores, offsets)[:, 0])
    )


def _centre_and_scale(rows: Floats, leeway: Floats | float) -> tuple[Floats, Floats]:
    return rows.mean(axis=0), leeway * np.maximum(rows.std(axis=0), _SMALLEST_SCALE)
