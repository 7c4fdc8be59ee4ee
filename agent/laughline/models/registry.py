"""Which model of each kind is in use: one installed in the state folder, or else the shipped one."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import laughline_models
from laughline.data.errors import ModelError
from laughline.data.scores import ModelEvidence
from laughline.models.card import CARD_FILE, KINDS, Kind, read_card
from laughline.models.evidence import evidence_of

if TYPE_CHECKING:
    from laughline.models.model import Model

SHIPPED = Path(laughline_models.__file__).parent
INSTALLED_FOLDER = "models"


def model_directory(kind: Kind, state_dir: Path | None = None) -> Path | None:
    """Return the folder of the model in use. It changes whenever another model is installed."""
    if state_dir is not None and (link := state_dir / INSTALLED_FOLDER / kind).is_symlink():
        return link.resolve()
    return SHIPPED / kind if (SHIPPED / kind / CARD_FILE).exists() else None


def models_in_use(state_dir: Path) -> dict[str, str]:
    """Return each kind's model's id, from the cards alone. One that cannot be read is left out."""
    ids: dict[str, str] = {}
    for kind in KINDS:
        with suppress(ModelError):
            if (directory := model_directory(kind, state_dir)) is not None:
                ids[kind] = read_card(directory).id
    return ids


def evidence_in_use(kind: Kind, state_dir: Path | None) -> ModelEvidence | None:
    """Return the evidence of the model in use, if there is one whose card can be read."""
    with suppress(ModelError):
        if (directory := model_directory(kind, state_dir)) is not None:
            return evidence_of(read_card(directory))
    return None


def current_evidence(evidence: ModelEvidence, state_dir: Path) -> ModelEvidence:
    """Return the evidence of the copy in use, since copies of a model share its id but not its cut-offs."""
    in_use = evidence_in_use(evidence.kind, state_dir)
    return in_use if in_use and in_use.id == evidence.id else evidence


def find_model(kind: Kind, state_dir: Path | None = None) -> "Model | None":
    from laughline.models.model import Model  # `status` and `mute` start without onnxruntime

    directory = model_directory(kind, state_dir)
    return None if directory is None else Model(directory, kind)


def named_model(path: Path, kind: Kind | None = None) -> "Model":
    """Load the model in a folder that someone named."""
    from laughline.models.model import Model

    if str(path) == "telephone" and not path.exists():
        raise ModelError(
            "the telephone model is no longer part of Laughline, because it was wrong on other people. "
            "Leave out the model to get the measures alone, or give the folder of a site's own"
        )
    return Model(path, kind)
