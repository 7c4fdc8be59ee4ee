"""One person's recordings from files, as one visit: the models that score it, and storing it."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from laughline.data.errors import InputError, ModelError
from laughline.data.scores import Observation
from laughline.data.sounds import SOUND_KINDS
from laughline.data.visits import FILES_MICROPHONE, TaskResult, Visit
from laughline.device.clock import Clock
from laughline.host.settings import Settings
from laughline.models.card import SCREENING_KINDS
from laughline.models.model import Model
from laughline.models.registry import find_model, model_directory, named_model
from laughline.screening.combined import combined_results
from laughline.screening.screener import Screener, verify


class FileVisit:
    """Gathers the tasks of one visit. It imports the database only to use it: most store nothing."""

    def __init__(self, settings: Settings, person: str | None, *, is_to_be_stored: bool) -> None:
        self.is_to_be_stored, self._state_dir = is_to_be_stored, settings.state_path
        # The state folder whose installed models are used. The service's own is closed to other users.
        is_closed = os.path.lexists(self._state_dir) and not os.access(self._state_dir, os.X_OK)
        self.models_dir = None if is_closed and not is_to_be_stored else self._state_dir
        self.tasks: list[str] = []  # all that were given, usable or not
        now = Clock(always_trusted=settings.trust_clock).now()
        self._visit = Visit(
            pseudonym=None if person is None else self._pseudonym(person),
            at=int(now.wall),
            clock_trusted=now.trusted,
            microphone=FILES_MICROPHONE,
        )

    def add(self, task: str, heard: Sequence[Observation], language: str = "", text: str = "") -> TaskResult:
        self.tasks.append(task)
        return self._visit.add(task, heard, language=language, text=text)

    def add_takes(
        self, task: str, takes: Sequence[Observation], language: str, text: str
    ) -> tuple[float | None, str | None]:
        """Add the usable takes, and return their mean score or the reason for none.

        With no usable take, the reason is the commonest problem.
        """
        if usable := [take for take in takes if take.problem is None]:
            result = self.add(task, usable, language, text)
            return result.score, result.abstained
        self.tasks.append(task)
        [(problem, _)] = Counter(take.problem for take in takes).most_common(1)
        return None, problem

    def installed_detector(self) -> Model | None:
        """Return the site's own detector. The shipped one is loaded only for a take that fails."""
        is_installed = model_directory("detector", self.models_dir) != model_directory("detector")
        return find_model("detector", self.models_dir) if is_installed else None

    def combined_score(self, combiner: Screener) -> float | None:
        enough = [result for result in self._visit.results if not result.has_few_scores]
        combined = combined_results(replace(self._visit, results=enough), combiner)
        return next((result.score for result in combined), None)

    def store(self) -> list[str]:
        """Store the visit if that was asked for, and return the tasks that were stored."""
        usable = [result for result in self._visit.results if result.n]
        if not (self.is_to_be_stored and usable):
            return []
        from laughline.device.store.visits import save_visit

        save_visit(self._state_dir, replace(self._visit, results=usable))
        return [result.kind for result in usable]

    def _pseudonym(self, name: str) -> str:
        from laughline.device.store.database import open_store
        from laughline.device.store.people import consents_of, find_person

        with open_store(self._state_dir, create=False) as connection:
            if (person := find_person(connection, name)) is None:
                raise InputError(f"nobody called {name} has consented here; see `laughline consent --help`")
        if "checks" not in consents_of(self._state_dir, person.pseudonym):
            raise InputError(f"{name} has no consent to checks in force; see `laughline consent --help`")
        return person.pseudonym


def models_by_kind(folders: Iterable[Path]) -> dict[str, Model]:
    """Load the named screening models, and the parts that `train combined` wrote inside a combined one."""
    given: dict[str, Model] = {}
    for model in map(named_model, folders):
        kind = model.card.kind
        if kind not in SCREENING_KINDS:
            raise ModelError(f"{model.directory}: a {kind} model cannot score vowels")
        verify(model)
        if kind in given:
            raise ModelError(f"{model.directory}: --model was given two {kind} models")
        given[kind] = model
    if combiner := given.get("combined"):
        for part in SOUND_KINDS:
            if part not in given and (combiner.directory / part).is_dir():
                given[part] = Model(combiner.directory / part)
    return given
