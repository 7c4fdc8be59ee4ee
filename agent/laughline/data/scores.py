"""A measured sound, its score, and what stands behind that score."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from laughline.data.fields import Name, Share, Text

Labels = Literal["real", "simulated", "stand_in"]
# Why a model may score by default: it held on people recorded elsewhere, or the site trained or validated it.
Standing = Literal["external", "site", "unvalidated"]

# Format 1 did not say who trained a model. This one, which earlier releases shipped, is the only screening
# model of that time that no site trained, so its copies and its stored scores are known by its name.
TELEPHONE_MODEL = "Telephone vowels from Prior et al."
UNVALIDATED = (
    "This model has not held on people recorded elsewhere, and this site has not validated it: "
    "its scores raise no flag."
)
FAILED_HERE = "This model did not hold when this site tested it: its scores raise no flag."
NO_LAUGH_MODEL = (
    "No laugh screening model is installed: no laughs from people with Parkinson's disease are public, "
    "so a site must train its own with `laughline train laugh`."
)
FIGURES = {"auc": "AUC", "sensitivity": "sensitivity", "specificity": "specificity"}
_NOTES = {"people": int, "cutoff_people": int, "summary": str, "scores_across_rooms": bool}


def _is_share(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


def _essential(given: dict[str, Any]) -> dict[str, Any]:
    """Return the figures, intervals and notes that are shown, where each has the right type."""
    kept: dict[str, Any] = {name: given[name] for name in FIGURES if _is_share(given.get(name))}
    for name in [f"{name}_interval" for name in kept]:
        if isinstance(ends := given.get(name), list) and len(ends) == 2 and all(map(_is_share, ends)):
            kept[name] = ends
    return kept | {name: given[name] for name, kind in _NOTES.items() if isinstance(given.get(name), kind)}


class CutoffScope(Struct, frozen=True):
    """A speech model's threshold belongs to one language, one task and, for a reading, one text."""

    language: Name  # such as `it`
    task: Name  # `reading` or `talk`
    text: Name = ""  # the name of what was read, if that was stated

    @property
    def words(self) -> str:
        language = f"the language “{self.language}”" if self.language else "no stated language"
        if self.task != "reading":
            return f"{self.task} in {language}"
        text = f"the text “{self.text}”" if self.text else "an unnamed text"
        return f"reading {text} in {language}"


# Format 2 named no text, so this model's copies and its stored evidence are known by its name.
SHIPPED_SPEECH_MODEL = "Pitch variation and pauses"
SHIPPED_SPEECH_SCOPE = CutoffScope("it", "reading", "ramarro")  # “Il ramarro della zia”


class Cutoff(Struct, frozen=True):
    """A threshold, and the figures measured at it. With no scope, it holds wherever no other does."""

    scope: CutoffScope | None
    threshold: Share
    evaluation: dict[str, Any] = {}


class ModelEvidence(Struct, frozen=True):
    """What a score's reader needs of its model's card. It outlives the model's own folder."""

    id: Name
    kind: Name
    name: Text
    labels: Labels
    threshold: Share
    evaluation: dict[str, Any]
    warnings: list[Text]
    standing: Standing = "site"
    cutoff_scope: list[Cutoff] | None = None  # one for each scope; None if `threshold` holds for all

    def essentials(self) -> "ModelEvidence":
        """Keep the figures that a reader is shown, where they are sound. A card may hold anything besides."""
        cutoffs = [replace(each, evaluation=_essential(each.evaluation)) for each in self.cutoff_scope or ()]
        return replace(self, evaluation=_essential(self.evaluation), cutoff_scope=cutoffs or None)

    @property
    def is_trusted(self) -> bool:
        """Whether its scores may raise a flag, and leave as FHIR."""
        return self.labels == "real" and self.standing != "unvalidated"

    @property
    def cutoffs(self) -> list[Cutoff]:
        return self.cutoff_scope or [Cutoff(None, self.threshold, self.evaluation)]

    def cutoff(self, task: str = "", language: str = "", text: str = "") -> float | None:
        """Return the threshold, or None where none was set for this task, language and text."""
        found = self._applying(task, language, text)
        return found.threshold if found else None

    def within(self, task: str, language: str, text: str = "") -> "ModelEvidence":
        """Return the evidence of the cut-off for this task, language and text, if there is one."""
        if (found := self._applying(task, language, text)) is None:
            return self
        return replace(self, threshold=found.threshold, evaluation=found.evaluation, cutoff_scope=[found])

    def _applying(self, task: str, language: str, text: str) -> Cutoff | None:
        by_scope = {each.scope: each for each in self.cutoffs}
        return by_scope.get(CutoffScope(language, task, text)) or by_scope.get(None)


class Score(Struct, frozen=True):
    """A `value` from 0 to 1, or else `abstained`, the code of the reason for none."""

    value: float | None = None
    abstained: str | None = "no_model"
    model: ModelEvidence | None = None


class Observation(Struct, frozen=True, kw_only=True):
    """One measured event: a laugh, a take of a vowel, or a stretch of speech. It is never stored."""

    kind: str  # a key of MEASURED_KINDS
    measures: dict[str, float | None]
    problem: str | None = None  # what makes it unfit for any model to score, or to learn from
    room_faults: tuple[str, ...] = ()  # for which some of a vowel's measures were withheld
    score: Score = Score()
    subject: str = ""  # a pseudonym, or empty for the room
    start: float = 0  # seconds into the stream
    end: float = 0
    probability: float = 1  # that it is of its kind
    features: dict[Any, Any] = {}  # by their settings. They can identify a voice, so they go with the audio
