"""Something that needs a person."""

from datetime import date

from msgspec import Struct

# Each kind's title, the most urgent first.
CLINICAL_KINDS = {
    "withdrawal": "Consent withdrawn",
    "after_withdrawal": "To do after a withdrawal",
    "after_restore": "To do after a restore",
    "positive_score": "Positive screening score",
    "change": "Sustained change",
    "no_laughs": "No laughter",
    "no_speech": "No speech",
    "unplaced": "Who is the patient?",
    "voice_mismatch": "Voice print not matching",
    "checks_overdue": "Checks overdue",
}
KINDS = CLINICAL_KINDS | {
    "held": "Data from two homes?",
    "copied_card": "Copied memory card",
    "withdrawn": "Device to collect",
    "silent": "Silent",
    "not_listening": "Not listening",
    "microphone_dead": "Microphone dead",
    "not_running": "Not running",
    "too_noisy": "Too noisy",
    "clipped": "Clipping",
    "overrun": "Sound lost",
    "retired": "Retired, yet in use",
    "unassigned": "No patient",
}
# These wait for a review even when their cause is no longer seen. The others go with their cause.
STANDING_KINDS = ("withdrawal", "positive_score", "change", "no_laughs", "no_speech")


class Flag(Struct, frozen=True, kw_only=True):
    kind: str
    subject: str = ""  # a pseudonym, or empty for the room or the device
    series: str = ""  # tells it from the subject's other flags of its kind
    onset: date
    reason: str  # since when, by how much, and on how much data. It names nobody

    @property
    def is_clinical(self) -> bool:
        return self.kind in CLINICAL_KINDS
