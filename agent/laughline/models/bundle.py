"""A model's folder as one string of bytes."""

from pathlib import Path

import msgspec

from laughline.data.errors import ModelError
from laughline.models.card import CARD_FILE, GraphName, read_card


class _Bundle(msgspec.Struct):
    card: bytes
    graphs: dict[GraphName, bytes]  # such a name cannot lead out of a folder


def pack(directory: Path) -> bytes:
    graphs = {name: (directory / name).read_bytes() for name in read_card(directory).graphs}
    return msgspec.msgpack.encode(_Bundle((directory / CARD_FILE).read_bytes(), graphs))


def unpack(data: bytes, directory: Path) -> None:
    try:
        bundle = msgspec.msgpack.decode(data, type=_Bundle)
    except msgspec.DecodeError as error:
        raise ModelError(f"not a model's bundle ({error})") from error
    for name, content in {CARD_FILE: bundle.card, **bundle.graphs}.items():
        (directory / name).write_bytes(content)
