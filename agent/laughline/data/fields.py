"""The limits on what a record may hold. They are checked whenever one is decoded from a message or a file."""

from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta

_NO_NUL = r"\A[^\x00]*\Z"  # PostgreSQL's text cannot hold one
DEVICE_NAME = r"\A[A-Za-z0-9][A-Za-z0-9._-]{0,63}\Z"  # it is part of an MQTT topic
_END_OF_TIME = 32_000_000_000  # shortly before the year 3000

Name = Annotated[str, Meta(max_length=256, pattern=_NO_NUL)]
Text = Annotated[str, Meta(max_length=4000, pattern=_NO_NUL)]
DeviceName = Annotated[str, Meta(pattern=DEVICE_NAME)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Share = Annotated[float, Meta(ge=0, le=1)]
Value = Annotated[float, Meta(ge=-1e9, le=1e9)]
Moment = Annotated[float, Meta(ge=0, lt=_END_OF_TIME)]  # Unix seconds
WholeMoment = Annotated[int, Meta(ge=0, lt=_END_OF_TIME)]
HourStart = Annotated[int, Meta(ge=0, lt=_END_OF_TIME, multiple_of=3600)]


def stated_format(document: bytes | str, field: str = "format") -> int:
    """Read a JSON document's format number alone, since the rest of a newer format may not decode."""
    return int(_format_decoder(field).decode(document).number)


@cache
def _format_decoder(field: str) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(msgspec.defstruct("Versioned", [("number", int)], rename={"number": field}))
