"""What a clinic's register holds. None of it is ever on a device."""

import unicodedata
from datetime import date, timedelta
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from laughline.data.cells import key
from laughline.data.errors import InputError
from laughline.data.period import today

PARKINSONS, CONTROL = "pd", "control"
DIAGNOSES = {PARKINSONS: "Parkinson's disease", CONTROL: "Control"}
# What people type, in any letter case. A diagnosis that is neither is kept as it was typed.
DIAGNOSIS_SPELLINGS = {
    **dict.fromkeys(
        ["pd", "pwpd", "parkinson", "parkinsons", "parkinson's disease", "patient", "1"], PARKINSONS
    ),
    **dict.fromkeys(["parkinson disease", "parkinson's disease (pd)", "pwp", "patients"], PARKINSONS),
    **dict.fromkeys(
        [
            "ipd",
            "idiopathic pd",
            "idiopathic parkinson's",
            "idiopathic parkinson's disease",
            "idiopathic parkinson disease",
        ],
        PARKINSONS,
    ),
    **dict.fromkeys(["control", "hc", "healthy", "healthy control", "ctrl", "0"], CONTROL),
    **dict.fromkeys(["controls", "healthy controls"], CONTROL),
}
SEX_SPELLINGS = {
    **dict.fromkeys(["female", "f", "woman"], "female"),
    **dict.fromkeys(["male", "m", "man"], "male"),
    **dict.fromkeys(["other", "x", "non-binary"], "other"),
}
MAX_UPDRS = 272  # above the total of the longest form
MAX_CODE, MAX_TEXT = 64, 2000  # characters
FIRST_BIRTH_YEAR = 1900
# In each of these, the empty text means "not stated".
SCALES = ("", "UPDRS", "MDS-UPDRS")
PARTS = ("", "total", "I", "II", "III", "IV")
STATES = ("", "ON", "OFF")  # whether the patient's medication was working

_DIAGNOSES_BY_KEY = {key(word): diagnosis for word, diagnosis in DIAGNOSIS_SPELLINGS.items()}
_SEXES_BY_KEY = {key(word): sex for word, sex in SEX_SPELLINGS.items()}


class Patient(Struct, frozen=True):
    code: str
    birth_year: int | None = None
    sex: str | None = None
    diagnosis: str | None = None
    note: str | None = None


class Rating(NamedTuple):
    """A clinician's score of one day. Only ratings with the same `label` can be compared."""

    day: date
    updrs: float
    scale: str = ""  # one of SCALES
    part: str = ""  # one of PARTS
    state: str = ""  # one of STATES

    @property
    def label(self) -> str:
        """What was rated, such as `MDS-UPDRS part III, OFF`. A scale that is not stated reads `UPDRS`."""
        part = self.part if self.part in ("", "total") else f"part {self.part}"
        name = f"{self.scale or 'UPDRS'} {part}".strip()
        return f"{name}, {self.state}" if self.state else name


def folded_code(code: str) -> str:
    """Return the form in which codes are compared: their letter case and spacing do not matter."""
    return unicodedata.normalize("NFKC", " ".join(code.split())).casefold()


def checked_patient(patient: Patient) -> Patient:
    """Return a patient with each detail in its usual spelling, or raise an error that names the wrong one."""
    code, year = " ".join(patient.code.split()), patient.birth_year
    sex, diagnosis = patient.sex, patient.diagnosis
    if not (0 < len(code) <= MAX_CODE and code.isprintable()):
        raise InputError(f"a patient's code is 1 to {MAX_CODE} printable characters")
    if year is not None and not FIRST_BIRTH_YEAR <= year <= today().year:
        raise InputError(
            f"a birth year lies between {FIRST_BIRTH_YEAR} and {today().year}, and this is {year}"
        )
    if any(len(text) > MAX_TEXT or "\0" in text for text in (diagnosis, patient.note) if text):
        raise InputError(f"a diagnosis or a note is plain text of at most {MAX_TEXT:,} characters")
    if sex and key(sex) not in _SEXES_BY_KEY:
        raise InputError(f"sex is female, male or other, and this is {sex[:40]!r}")
    return replace(
        patient,
        code=code,
        sex=sex and _SEXES_BY_KEY[key(sex)],
        diagnosis=diagnosis and _DIAGNOSES_BY_KEY.get(key(diagnosis), diagnosis.strip()),
    )


def checked_rating(rating: Rating) -> Rating:
    """Return a rating that is possible, or raise an error that says why it is not."""
    if not 0 <= rating.updrs <= MAX_UPDRS:
        raise InputError(f"a UPDRS score lies between 0 and {MAX_UPDRS}, and this is {rating.updrs:g}")
    if rating.day > today() + timedelta(1):  # the clinician's time zone may be a day ahead
        raise InputError(f"a UPDRS score cannot be of {rating.day}, which is still to come")
    for name, choices in (("scale", SCALES), ("part", PARTS), ("state", STATES)):
        if (value := getattr(rating, name)) not in choices:
            raise InputError(
                f"a rating's {name} is one of {', '.join(choices[1:])}, and this is {value[:40]!r}"
            )
    return rating
