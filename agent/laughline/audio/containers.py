"""Where a file's audio ends. Decoders believe a header, and return too little with no error."""

import io
import os
import re
from typing import BinaryIO

from laughline.audio import check_rate
from laughline.data.errors import InputError

HEAD_BYTES = 12  # enough to tell the format
TRUNCATED = "the file is truncated; copy or export it again"

_OGG_PAGE_MAX_BYTES = 65_307
_OGG_HEADER_BYTES = 27
# Recorders that write to a pipe cannot go back to fill in the size, and leave about 2^31 or 2^32 there.
_WAV_UNKNOWN_SIZE = 0x7FFF0000
_WAV_MAX_CHUNK_BYTES = 2**26  # before the audio; cover art is the largest
# A chunk's name and a size under 256 MiB, perhaps after a padding byte, or an appended tag.
_AFTER_AUDIO = re.compile(rb"\0?[A-Za-z_][\w ]{3}...[\0-\x0f]|ID3[\2-\4]\0|TAG[ -~\0]{6}|APETAGEX", re.DOTALL)
_AFTER_AUDIO_BYTES = 9


class Pipe:
    """A stream from its start, once its head has been read."""

    def __init__(self, head: bytes, file: BinaryIO) -> None:
        self._held, self._file = head, file

    def read(self, size: int) -> bytes:
        data, self._held = self._held[:size], self._held[size:]
        return data or self._read_on(size)

    def _read_on(self, size: int) -> bytes:
        return self._file.read(size)


class WavStream(Pipe):
    """A WAV file that ends where its audio does, whatever its header says. `fault` is known at the end."""

    def __init__(self, head: bytes, file: BinaryIO) -> None:
        self.fault = ""
        self._header_bytes, long_size = len(head), None
        while True:
            chunk = file.read(8)
            name, size = chunk[:4], int.from_bytes(chunk[4:], "little")
            self._header_bytes += 8
            if len(chunk) < 8 or (name != b"data" and size > _WAV_MAX_CHUNK_BYTES):
                raise InputError(TRUNCATED)
            if name == b"data":
                break
            body = file.read(size + size % 2)
            self._header_bytes += len(body)
            if name == b"fmt ":
                check_rate(int.from_bytes(body[4:8], "little"))
            elif name == b"ds64":  # RF64 keeps the audio's size here
                long_size = int.from_bytes(body[8:16], "little")
            if name in (b"fmt ", b"ds64"):
                head += chunk + body
        self._stated_left = long_size or (size if size < _WAV_UNKNOWN_SIZE else None)
        super().__init__(head + b"data\xff\xff\xff\xff", file)

    def _read_on(self, size: int) -> bytes:
        if self._stated_left is None:
            return self._file.read(size)
        if self._stated_left == 0:
            return self._read_past_stated_end(size)
        data = self._file.read(min(size, self._stated_left))
        self._stated_left -= len(data)
        if not data and self._stated_left > self._header_bytes:  # some recorders count the header as audio
            self.fault = TRUNCATED
        return data

    def _read_past_stated_end(self, size: int) -> bytes:
        """Read on if audio follows: a recorder that dies leaves a header that states less than it wrote."""
        following = self._file.read(_AFTER_AUDIO_BYTES)
        if following.lstrip(b"\0").startswith(b"RIFF"):
            self.fault = "several WAV files were joined byte by byte; give them one by one"
        if len(following) < _AFTER_AUDIO_BYTES or _AFTER_AUDIO.match(following):
            self._file = io.BytesIO()
            return b""
        self._held, self._stated_left = following, None
        return self.read(size)


def is_wav(head: bytes) -> bool:
    return head[:4] in (b"RIFF", b"RF64") and head[8:] == b"WAVE"


def check_framing(head: bytes, file: BinaryIO) -> None:
    """Refuse an Ogg file that ends inside a page, or an AIFF whose header leaves out some of its audio."""
    size = file.seek(0, os.SEEK_END)
    if head.startswith(b"OggS") and _ogg_is_cut(file, size):
        raise InputError(TRUNCATED)
    if head.startswith(b"FORM") and (stated := int.from_bytes(head[4:8]) + 8) + _AFTER_AUDIO_BYTES < size:
        file.seek(stated)
        if not _AFTER_AUDIO.match(file.read(_AFTER_AUDIO_BYTES)):
            raise InputError("its header states less audio than it holds; repair it in an audio editor")
    file.seek(0)


def _ogg_is_cut(file: BinaryIO, size: int) -> bool:
    file.seek(max(0, size - _OGG_PAGE_MAX_BYTES))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < _OGG_HEADER_BYTES:
        return True
    body_start = _OGG_HEADER_BYTES + page[_OGG_HEADER_BYTES - 1]
    return len(page) < body_start + sum(page[_OGG_HEADER_BYTES:body_start])
