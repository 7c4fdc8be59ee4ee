"""Names the text of a cut-off that was set before format 3, where its card shows which text that was."""

from msgspec.structs import replace

from laughline.data.scores import CutoffScope
from laughline.data.speech import KIOSK_TEXT

CLINIC_SOURCE = "the clinic's database"  # as a card names it. Its URL may hold a password


def with_kiosk_text(scope: CutoffScope | None, data: str) -> CutoffScope | None:
    """Return the scope of the people whom `data` describes. A clinic's study had only the kiosk's story."""
    if scope and scope.task == "reading" and not scope.text and CLINIC_SOURCE in data:
        return replace(scope, text=KIOSK_TEXT)
    return scope
