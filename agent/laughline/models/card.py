"""A model's card: what it reads, what it learnt from, and how well it did."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from laughline.data.errors import ModelError
from laughline.data.fields import Share, stated_format
from laughline.data.scores import (
    FAILED_HERE,
    SHIPPED_SPEECH_MODEL,
    SHIPPED_SPEECH_SCOPE,
    TELEPHONE_MODEL,
    UNVALIDATED,
    CutoffScope,
    Standing,
)
from laughline.data.scores import Labels as Labels
from laughline.data.sounds import SOUND_KINDS
from laughline.models.earlier_texts import with_kiosk_text

CARD_FILE = "card.json"
CARD_FORMAT = 3
MODEL_FILE = "model.onnx"

SCREENING_KINDS = (*SOUND_KINDS, "combined")
KINDS = ("detector", "voice", *SCREENING_KINDS)  # those that a device runs
Kind = Annotated[str, Meta(pattern=r"\A[a-z_]+\Z")]
GraphName = Annotated[str, Meta(pattern=r"^[a-z_]+\.onnx$")]
MAX_OFFSET = 30.0  # in log-odds. No score is that sure
Offset = Annotated[float, Meta(ge=-MAX_OFFSET, le=MAX_OFFSET)]

MIN_AUC, CHANCE_AUC = 0.70, 0.5  # a model holds with this AUC, if its interval lies above chance

# Before format 3 no laugh model was tested in other settings. Its laughs were a check's, so close ones.
# Noise can hide an echo, so a laugh that seems close by in noise may have come across a room.
_EARLIER_OFFSETS = {"close": 0.0}


def auc_holds(figures: Mapping[str, Any]) -> bool:
    return figures.get("auc", 0) >= MIN_AUC and _beats_chance(figures)


def _beats_chance(figures: Mapping[str, Any]) -> bool:
    return bool(figures.get("auc_interval", [0])[0] > CHANCE_AUC)


def has_failed(by_setting: Mapping[str, Any], setting: str) -> bool:
    return setting in by_setting and by_setting[setting]["auc"] < MIN_AUC


class Graph(Struct, frozen=True, omit_defaults=True):
    """One ONNX file. `known_input`, repeated to fill `input_shape`, must give the stated first outputs."""

    sha256: str
    input_shape: list[int]
    known_input: list[float]
    known_output: list[float]
    # An addition that changes no earlier result keeps the model's id. This is then what stands for the file
    # in the id: its hash before it gained an output, or nothing if the whole file was added.
    id_part: str | None = None


class Training(Struct, frozen=True):
    data: str
    credits: list[str]
    terms: str
    method: str
    fingerprints: list[str] = []  # short hashes of its recordings, so that no validation counts their people


class Domain(Struct, frozen=True):
    """Where the training set lies. Input is unlike it if its RMS z-score passes `limit`, or a maximum."""

    centre: list[float]
    scale: list[float]
    limit: float
    maxima: dict[str, float] = {}  # by an input's name


class Validation(Struct, frozen=True, kw_only=True):
    """A test of the finished model on people whom it never learnt from."""

    where: Literal["elsewhere", "site"]  # another corpus, or this site's own people
    data: str  # a sentence on who they were
    labels: Labels = "real"
    evaluation: dict[str, Any]  # keyed as the card's own. With healthy people alone, it has no `auc`
    threshold: Share | None = None  # a cut-off set on these people, which replaces the last of its scope
    scope: CutoffScope | None = None  # what they spoke; None for the card's own scope

    @property
    def held(self) -> bool:
        return auc_holds(self.evaluation)


class Card(Struct, frozen=True, kw_only=True):
    format: int = CARD_FORMAT
    kind: Kind
    name: str
    labels: Labels
    features: dict[str, Any]  # the settings of the kind's feature code
    inputs: list[str]
    threshold: Share
    scope: CutoffScope | None = None  # what the threshold was set for; None if it holds for all
    training: Training
    trained_by: Literal["site", "project"] = "site"
    validations: list[Validation] = []  # the oldest first
    # Always `auc`. Where measured: `sensitivity` and `specificity` at the threshold, `people`,
    # a `<name>_interval` of [low, high] beside a figure, and `summary`, a sentence for a clinician.
    evaluation: dict[str, Any]
    caveats: list[str] = []  # shown beside every score
    domain: Domain | None = None
    # How a voice model compares laughs, and talk that the encoder heard. Neither is part of the id.
    backend: dict[str, Any] | None = None
    speech_backend: dict[str, Any] | None = None
    # The settings in which a laugh model scores, each with what is added to its log-odds there.
    setting_offsets: dict[str, Offset] | None = None
    graphs: dict[GraphName, Graph] = {}

    @property
    def id(self) -> str:
        """The name by which scores are pooled: a hash of the settings, threshold, labels and weights."""
        hashes = [each.sha256 if each.id_part is None else each.id_part for each in self.graphs.values()]
        identity = [self.features, self.threshold, self.labels, [each for each in hashes if each]]
        if self.setting_offsets is not None:
            identity.append(self.setting_offsets)
        return f"{self.kind}-{hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:12]}"

    @property
    def offsets(self) -> dict[str, float]:
        return _EARLIER_OFFSETS if self.setting_offsets is None else self.setting_offsets

    def offset_in(self, setting: str) -> float | None:
        """Return a laugh model's offset in a setting, or None if it gives no score there."""
        tested = self.latest_test.evaluation.get("settings", {}) if self.latest_test else {}
        return None if has_failed(tested, setting) else self.offsets.get(setting)

    @property
    def latest_test(self) -> Validation | None:
        """The validation that decides: the site's latest on real patients and controls, or else another's."""
        tests = [each for each in self.validations if each.labels == "real" and "auc" in each.evaluation]
        deciding = [test for test in tests if test.where == "site"] or tests
        return deciding[-1] if deciding else None

    @property
    def failed_in_training(self) -> bool:
        """Whether a site's model did poorly on its held-out people, and may be no better than chance."""
        if self.trained_by != "site" or self.kind not in SCREENING_KINDS or self.labels != "real":
            return False
        return self.evaluation.get("auc", 1) < MIN_AUC and not _beats_chance(self.evaluation)

    @property
    def standing(self) -> Standing:
        if (test := self.latest_test) is None:
            return "site" if self.trained_by == "site" and not self.failed_in_training else "unvalidated"
        if not test.held:
            return "unvalidated"
        return "site" if test.where == "site" else "external"

    @property
    def warnings(self) -> list[str]:
        """What must be said wherever this model's scores appear."""
        warnings = []
        if self.labels != "real":
            labels = self.labels.replace("_", "-")
            warnings.append(f"Trained on {labels} labels: its scores say nothing about disease.")
        if self.kind not in ("detector", "voice") and self.standing == "unvalidated":
            test = self.latest_test
            failed_here = self.failed_in_training if test is None else test.where == "site"
            warnings.append(FAILED_HERE if failed_here else UNVALIDATED)
        return [*warnings, *self.caveats]


def read_card(directory: Path) -> Card:
    path = directory / CARD_FILE
    try:
        text = path.read_bytes()
        if stated_format(text) > CARD_FORMAT:
            raise ModelError(f"{path}: written by a newer Laughline; upgrade to use this model")
        card = msgspec.json.decode(text, type=Card)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}; give the folder that `laughline train` wrote") from error
    except msgspec.DecodeError as error:
        raise ModelError(f"{path}: not a valid model card ({error})") from error
    if card.kind == "speech" and card.format == 2:
        return _with_texts(card)
    is_telephone = (card.format, card.name) == (1, TELEPHONE_MODEL)
    return msgspec.structs.replace(card, trained_by="project") if is_telephone else card


def _with_texts(card: Card) -> Card:
    """Name the texts that a speech card of format 2 left unsaid, where they are known."""
    replace = msgspec.structs.replace
    tests = [replace(each, scope=with_kiosk_text(each.scope, each.data)) for each in card.validations]
    card = replace(card, validations=tests)
    if card.name != SHIPPED_SPEECH_MODEL:
        return card
    caveats = [each for each in card.caveats if not each.startswith("The cut-off that ships")]
    return replace(card, scope=SHIPPED_SPEECH_SCOPE, caveats=caveats)
