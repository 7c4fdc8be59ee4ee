"""One score from several of a visit's tasks, and only from a model that was trained on them together."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

import numpy as np
from msgspec.structs import replace

from laughline.data.scores import CutoffScope, ModelEvidence
from laughline.data.visits import TaskResult, Visit
from laughline.screening.inputs import CombinedSettings, combined_settings
from laughline.screening.screener import Screener


def combined_results(
    visit: Visit, screener: Screener, stored: Iterable[ModelEvidence] = ()
) -> Iterator[TaskResult]:
    """Yield a result for each set of the visit's tasks that were scored by the very models it learnt from.

    A combination is no more validated than its parts, so it reads no score of an unvalidated model.
    `stored` is the evidence of models that the visit does not carry.
    """
    if screener.model is None:
        return
    settings = combined_settings(screener.model)
    unvalidated = {each.id for each in (*stored, *visit.models) if each.standing == "unvalidated"}
    usable = [
        result
        for result in visit.results
        if result.score is not None and result.model not in unvalidated and _is_in_scope(result, settings)
    ]
    by_part = [[result for result in usable if result.model == model] for model in settings.parts.values()]
    for parts in product(*by_part):
        score = screener.score(partial(np.array, [part.score for part in parts]))
        yield replace(
            parts[0],
            id=f"{parts[0].id}-{screener.model.id}",
            kind="_and_".join(part.kind for part in parts),
            language=parts[-1].language,
            text=parts[-1].text,
            measures={},
            model=screener.model.id,
            score=score.value,
            score_sd=None,
            abstained=score.abstained,
        )


def _is_in_scope(result: TaskResult, settings: CombinedSettings) -> bool:
    """Whether a result, if it is of speech, has the task, language and text that the model learnt from."""
    is_speech = result.model == settings.parts.get("speech")
    return not is_speech or CutoffScope(result.language, result.kind, result.text) == settings.speech_scope
