"""The one file that sets a device up. `clinic add-device` writes it, and `join` reads it."""

import ssl
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from laughline.data.errors import InputError
from laughline.data.fields import DeviceName, stated_format
from laughline.data.messages import DECODE_ERRORS

JOIN_FORMAT = 1
_MAX_BYTES = 2**16
_ADVICE = "give the file that `laughline clinic add-device` wrote"


class JoinFile(Struct, frozen=True, kw_only=True):
    join_format: int = JOIN_FORMAT
    username: DeviceName
    broker: Annotated[str, Meta(min_length=1)]
    port: Annotated[int, Meta(ge=1, le=65535)]
    password: str
    certificate: str  # the broker's, as PEM
    clinic_key: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


def read_join_file(path: Path) -> JoinFile:
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES)
    try:
        text = data.decode("utf-8-sig")
        if stated_format(text, "join_format") > JOIN_FORMAT:
            raise InputError(f"{path}: written by a newer Laughline; upgrade this device")
        found = msgspec.json.decode(text, type=JoinFile)
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=found.certificate)
    except (*DECODE_ERRORS, ssl.SSLError, ValueError, TypeError) as error:
        raise InputError(f"{path}: damaged, or not a device's file ({error}); {_ADVICE}") from error
    return found
