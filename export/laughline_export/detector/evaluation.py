"""Sets the detector's threshold, and measures it, on groups that neither network nor forest has seen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from laughline.detect.detector import weigh
from laughline_export.detector.forest import FOLDS, Rows
from laughline_export.detector.trials import DetectorTrial
from laughline_export.evaluation.bootstrap import with_intervals

CROWD_SHARE = 0.4  # against a half, it halves the held-out false laughs of speech and of programmes
_THRESHOLDS = np.arange(150, 951, 5) / 1000
_MANY_SOURCES = 20  # among fewer, the worst is too large a part to discount
_CLIPS = ("as recorded", "in a room")


class TrialKind(NamedTuple):
    """Some of the trials, and the share of them, or the number an hour, that should have an episode."""

    sounds: tuple[str, ...]
    settings: tuple[str, ...]
    limit: float | None = None  # for false alarms
    per_hour: bool = False


KINDS = {
    "laughs_found": TrialKind(("laugh",), ("as recorded",)),
    "laughs_found_across_rooms": TrialKind(("laugh",), ("in a room",)),
    "laughs_found_in_talk": TrialKind(("laugh in talk",), ("programme",)),
    "laughs_found_over_a_broadcast": TrialKind(("laugh over a broadcast",), ("programme",)),
    "broadcast_laughs_with_episode": TrialKind(("broadcast laugh",), ("programme",)),
    "crowds_with_episode": TrialKind(("crowd", "audience"), (*_CLIPS, "programme")),
    "look_alikes_in_talk_with_episode": TrialKind(("look-alike in talk",), ("programme",)),
    "distress_with_episode": TrialKind(("distress", "cry"), _CLIPS, 0.03),
    "coughs_with_episode": TrialKind(("cough",), _CLIPS, 0.015),
    "noises_with_episode": TrialKind(("other", "call", "music"), _CLIPS, 0.005),
    "false_per_speech_hour": TrialKind(("speech",), _CLIPS, 0.5, per_hour=True),
    # A tenth of what television talk may give, since real programmes are far harder than made-up ones.
    "false_per_programme_hour": TrialKind(("speech",), ("programme",), 1.5, per_hour=True),
}


class ScoredTrials:
    """The trials, scored out of fold."""

    def __init__(
        self, trials: Sequence[DetectorTrial], rows: Rows, probabilities: NDArray[np.float64]
    ) -> None:
        weighed = np.array(
            [weigh(*row, CROWD_SHARE) for row in zip(probabilities, rows.evidence, strict=True)]
        )
        self._row_scores, self._row_trials = weighed[:, 0] * (1 - weighed[:, 1]), rows.trials
        self._scores = np.zeros(len(trials))
        np.maximum.at(self._scores, rows.trials, self._row_scores)
        self._sounds = np.array([trial.sound for trial in trials])
        self._settings = np.array([trial.setting for trial in trials])
        self._groups = np.array([f"{trial.source.group} {trial.sound}" for trial in trials])
        self._hours = np.array([trial.seconds for trial in trials]) / 3600
        held_out = np.array([trial.source.is_held_out for trial in trials])
        clips = np.isin(self._settings, _CLIPS) & (self._sounds != "crowd")
        self._is_held_out = {"laugh"} < set(self._sounds[held_out & clips])
        self._measured = held_out | (not self._is_held_out)
        self._clips = clips & self._measured

    def threshold(self) -> float:
        """Return the lowest threshold at which the kinds of false alarm are, on average, within their limits.

        One kind has too few false alarms to set it alone. Nor should one recording, which is played
        several times and may be mislabelled, so each kind's worst source counts half.
        """
        for threshold in _THRESHOLDS.tolist():
            rates = self._rates(threshold, worst_weight=0.5)
            shares = [rate / limit for name, rate in rates.items() if (limit := KINDS[name].limit)]
            if sum(shares) <= len(shares):
                break
        return float(threshold)

    def figures(self, threshold: float) -> dict[str, Any]:
        labels, groups = (self._sounds[self._clips] == "laugh").astype(np.int64), self._groups[self._clips]
        measured = with_intervals(labels, self._scores[self._clips], groups, threshold)
        figures = {k: v for k, v in measured.items() if k.startswith(("auc", "sensitivity", "specificity"))}
        figures |= {"laugh_sources": len(set(groups[labels == 1])), **self._rates(threshold)}
        figures["summary"] = (
            f"{FOLDS}-fold grouped cross-validation on clips, as recorded and across rooms, from "
            "groups that neither network nor forest had learnt from. "
            "The threshold was set on the same false alarms."
            if self._is_held_out
            else f"{FOLDS}-fold grouped cross-validation of the forest alone: the corpus is too small "
            "to hold groups out of the network, so these figures are optimistic."
        )
        return figures

    def _rates(self, threshold: float, *, worst_weight: float = 1) -> dict[str, float]:
        """Return the figure of each of the KINDS that the corpus has."""
        episodes = np.bincount(self._row_trials, self._row_scores >= threshold, len(self._scores))
        rates = {}
        for name, kind in KINDS.items():
            among = (
                self._measured & np.isin(self._sounds, kind.sounds) & np.isin(self._settings, kind.settings)
            )
            if among.any():
                weights = np.where(self._worst_source(among, episodes), worst_weight, 1)
                per_hour = weights @ episodes[among] / (weights @ self._hours[among])
                share = np.average(episodes[among] > 0, weights=weights)
                rates[name] = float(per_hour if kind.per_hour else share)
        return rates

    def _worst_source(self, among: NDArray[np.bool_], episodes: NDArray[Any]) -> NDArray[np.bool_]:
        """Mark those trials that are of the source with the most episodes, if there are many sources."""
        _, sources = np.unique(self._groups[among], return_inverse=True)
        by_source = np.bincount(sources, episodes[among])
        return np.asarray((sources == by_source.argmax()) & (len(by_source) >= _MANY_SOURCES))
