import shutil

import msgspec
from msgspec.structs import replace

from laughline.data.scores import CutoffScope, ModelEvidence
from laughline.data.visits import Visit
from laughline.device.store.database import open_store
from laughline.device.store.tables import select
from laughline.device.store.visits import save_visit
from laughline.models.card import CARD_FILE, Validation
from laughline.models.model import Model
from laughline.models.registry import find_model

SHIPPED = find_model("speech")


def with_cutoffs(folder, *cutoffs):
    """Copy the shipped speech model, and set each language's threshold for reading on 21 healthy people."""
    healthy = {"people": 21, "specificity": 0.95}
    added = [
        Validation(
            where="site",
            data="",
            evaluation=healthy,
            threshold=at,
            scope=CutoffScope(code, "reading", "ramarro"),
        )
        for code, at in cutoffs
    ]
    shutil.copytree(SHIPPED.directory, folder)
    card = replace(SHIPPED.card, validations=[*SHIPPED.card.validations, *added])
    (folder / CARD_FILE).write_bytes(msgspec.json.encode(card))
    return Model(folder)


def store_evidence(state, model):
    save_visit(
        state, Visit(pseudonym=None, at=1, clock_trusted=True, microphone="m", models=[model.evidence])
    )


def stored_cutoffs(state):
    with open_store(state) as connection:
        (evidence,) = select(connection, ModelEvidence)
    return [evidence.cutoff("reading", code, "ramarro") for code in ("it", "en")]
