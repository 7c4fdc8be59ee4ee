"""One score from several of a visit's tasks, and only from a model that was trained on them together."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from laughline.data.errors import ModelError
from laughline.data.scores import CutoffScope, ModelEvidence
from laughline.data.visits import TaskResult, Visit
from laughline.models.model import Model
from laughline.screening.screener import Screener


class CombinedSettings(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The ids of the models whose scores were learnt from."""

    laugh_model: str | None = None
    vowel_model: str | None = None
    speech_model: str | None = None
    speech_scope: CutoffScope | None = None  # speech of another task or language scores on another scale

    @property
    def parts(self) -> dict[str, str]:
        """Each model's id, by its kind of sound, in the order of the inputs."""
        ids = {"laugh": self.laugh_model, "vowel": self.vowel_model, "speech": self.speech_model}
        return {kind: model for kind, model in ids.items() if model}


def check_model(model: Model) -> CombinedSettings:
    settings = model.settings(CombinedSettings) if model.card.kind == "combined" else CombinedSettings()
    if len(settings.parts) < 2 or model.card.inputs != [f"{kind}_score" for kind in settings.parts]:
        raise ModelError(f"{model.directory}: this model does not combine the scores of other models")
    return settings


def combined_results(
    visit: Visit, screener: Screener, stored: Iterable[ModelEvidence] = ()
) -> Iterator[TaskResult]:
    """Yield a result for each set of the visit's tasks that were scored by the very models it learnt from.

    A combination is no more validated than its parts, so it reads no score of an unvalidated model.
    `stored` is the evidence of models that the visit does not carry.
    """
    if screener.model is None:
        return
    settings = check_model(screener.model)
    unvalidated = {each.id for each in (*stored, *visit.models) if each.standing == "unvalidated"}
    scored = [
        result for result in visit.results if result.score is not None and result.model not in unvalidated
    ]
    scored = [
        result
        for result in scored
        if result.model != settings.speech_model
        or CutoffScope(result.language, result.kind) == settings.speech_scope
    ]
    ids = settings.parts.values()
    for parts in product(*([result for result in scored if result.model == model] for model in ids)):
        score = screener.score(partial(np.array, [part.score for part in parts]))
        yield replace(
            parts[0],
            id=f"{parts[0].id}-{screener.model.id}",
            kind="_and_".join(part.kind for part in parts),
            language=parts[-1].language,
            measures={},
            model=screener.model.id,
            score=score.value,
            score_sd=None,
            abstained=score.abstained,
        )
