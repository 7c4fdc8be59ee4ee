"""What a clinician knows to have happened to a patient, and that may move their voice."""

from datetime import date
from typing import NamedTuple

# The codes are stored, so they never change.
TREATMENT_KINDS = {
    "medication": "Change of drug or dose",
    "dbs": "Deep brain stimulation",
    "speech_therapy": "Speech therapy",
    "illness": "Illness",
    "other": "Other",
}


class Treatment(NamedTuple):
    day: date
    kind: str  # a key of TREATMENT_KINDS
    note: str = ""
    starts_baseline: bool = False  # every series begins a new one on its day

    @property
    def label(self) -> str:
        return TREATMENT_KINDS.get(self.kind, self.kind)
