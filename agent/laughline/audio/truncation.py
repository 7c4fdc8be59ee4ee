"""Tells a file that was cut short from a whole one. Decoders return what is left with no error."""

import os
from typing import BinaryIO

_OGG_PAGE_MAX_BYTES = 65_307
_OGG_HEADER_BYTES = 27
# Recorders that write to a pipe cannot go back to fill in the size, and leave about 2^31 or 2^32 there.
_WAV_UNKNOWN_SIZE = 0x7FFF0000


def is_cut_short(file: BinaryIO) -> bool:
    """Whether a WAV or Ogg file ends before its own framing says it should. Leaves the file at its start."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    magic = file.read(4)
    cut = False
    if magic == b"RIFF":
        cut = _wav_is_cut(file, size)
    elif magic == b"RF64":
        cut = int.from_bytes(file.read(24)[16:], "little") + 8 > size  # its ds64 chunk has the size
    elif magic == b"OggS":
        cut = _ogg_is_cut(file, size)
    file.seek(0)
    return cut


def _wav_is_cut(file: BinaryIO, size: int) -> bool:
    position = 12
    while position + 8 <= size:
        file.seek(position)
        name, length = file.read(4), int.from_bytes(file.read(4), "little")
        if name == b"data":
            return length < _WAV_UNKNOWN_SIZE and position + 8 + length > size
        position += 8 + length + length % 2
    return True


def _ogg_is_cut(file: BinaryIO, size: int) -> bool:
    file.seek(max(0, size - _OGG_PAGE_MAX_BYTES))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < _OGG_HEADER_BYTES:
        return True
    body_start = _OGG_HEADER_BYTES + page[_OGG_HEADER_BYTES - 1]
    return len(page) < body_start + sum(page[_OGG_HEADER_BYTES:body_start])
