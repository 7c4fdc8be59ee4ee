"""The parts of a FHIR Observation. Every code is Laughline's own, but for units and absent values."""

import re
import uuid
from typing import Any
from urllib.parse import quote

import msgspec

from laughline.data.wording import term

Json = dict[str, Any]

SYSTEM = "urn:laughline"
CODES = f"{SYSTEM}:code"
UCUM = "http://unitsofmeasure.org"
ABSENT_REASONS = "http://terminology.hl7.org/CodeSystem/data-absent-reason"


def concept(code: str, display: str, *, text: str | None = None) -> Json:
    return {"coding": [{"system": CODES, "code": code, "display": display}], "text": text or display}


def quantity(value: float, unit: str) -> Json:
    rounded = value if isinstance(value, int) else float(f"{value:.7g}")
    return {"valueQuantity": {"value": rounded, "unit": unit, "system": UCUM, "code": unit}}


def absent(why: str) -> Json:
    return {
        "dataAbsentReason": {"coding": [{"system": ABSENT_REASONS, "code": "not-performed"}], "text": why}
    }


def component(code: str, display: str, value: Json) -> Json:
    return {"code": concept(code, display), **value}


def spread(n: int, sd: float | None, unit: str = "1") -> list[Json]:
    parts = [component("n", "Laughs or takes behind the mean", quantity(n, "1"))]
    return parts if sd is None else [*parts, component("sd", "Standard deviation", quantity(sd, unit))]


def observation(measure: str, value: float | Json, components: list[Json]) -> Json:
    """Return an observation's code, value and components.

    `value` is a number in the measure's unit, or the result of `absent`.
    """
    label, unit = term(measure).label, term(measure).unit
    result = value if isinstance(value, dict) else quantity(value, unit)
    return {"code": concept(measure, label), **result, **({"component": components} if components else {})}


def searched(value: str) -> str:
    """Escape a value for a FHIR search, in which a comma would mean "or"."""
    return quote(re.sub(r"[\\$,|]", r"\\\g<0>", value), safe="")


def stable_uuid(*key: object) -> str:
    """Return the same UUID for the same key, in every export."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, msgspec.json.encode([SYSTEM, *key]).decode()))
