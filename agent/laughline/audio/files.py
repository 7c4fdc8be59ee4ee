"""Audio files and pipes as a stream of 16 kHz mono chunks."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import av
import av.filter
import numpy as np
from av.container import InputContainer

from laughline.audio import SAMPLE_RATE, Samples, is_sound
from laughline.audio.containers import HEAD_BYTES, Pipe, WavStream, check_framing, is_wav
from laughline.audio.offset import OffsetRemover
from laughline.audio.resample import Resampler
from laughline.data.errors import InputError

STANDARD_INPUT = "-"
FilePath = str | os.PathLike[str]

# Formats whose header states the true length.
_STATES_LENGTH = ("flac", "mov", "aiff")
# Codec delay and padding make a whole file differ from its stated length by less than this.
_LENGTH_TOLERANCE_S = 0.2
_CHUNK_FRAMES = 65_536
_LOOK_AHEAD_SAMPLES = 2**21  # of all channels, from which they are first judged: 22 s of 48 kHz stereo
_MAX_PIPED_MP4_BYTES = 2**28
_AMR_PAUSE_MAX_BYTES = 6  # a frame that only describes the background noise
# A playlist must not make the decoder open other files or the network.
_OPTIONS = {"protocol_whitelist": "none"}
_WAV_OPTIONS = {
    "ignore_length": "1",  # WavStream finds the end
    "max_probe_packets": "1",  # or FFmpeg searches megabytes of a WAV for surround-sound streams
}
# That search takes as long as reading a minute, unless the packets are small. Large ones read faster.
_LONG_WAV_BYTES, _SMALL_PACKET_BYTES, _LARGE_PACKET_BYTES = 2**23, 2**15, 2**17
# Before PyAV 19, a tag that is not UTF-8 is an error unless this is said.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}

# glibc keeps free twice the largest block that it has seen freed (mallopt(3), on M_MMAP_THRESHOLD). Without
# this one, which is never touched, it gives back each chunk's memory, and `features` takes 1.4 times as long.
np.empty(2**23, np.uint8)


class Recording(NamedTuple):
    samples: Samples  # 16 kHz mono
    is_lossy: bool
    rate: int  # the file's own, or the lowest of them: it holds nothing above half of this
    codec: str  # as FFmpeg names it


def stream_file(path: FilePath, on_progress: Callable[[float], None] | None = None) -> Iterator[Samples]:
    """Yield the audio of a file, a pipe or `-` in chunks. `on_progress` gets the share that has been read.

    A fault may show only at the file's end, so keep no result until the iterator is exhausted.
    """
    return (part.samples for part in _parts(path, on_progress))


def read_recording(path: FilePath, *, max_seconds: float = 600) -> Recording:
    """Return a short recording whole, and refuse a longer one as soon as it passes the limit."""
    parts, length = [], 0
    for part in _parts(path):
        parts.append(part)
        length += len(part.samples)
        if length > max_seconds * SAMPLE_RATE:
            raise InputError(f"{path}: longer than the limit of {max_seconds:g} s; cut it shorter")
    samples = np.concatenate([part.samples for part in parts])
    return min(parts, key=lambda part: part.rate)._replace(samples=samples)


def read_file(path: FilePath, *, max_seconds: float = 600) -> Samples:
    return read_recording(path, max_seconds=max_seconds).samples


def _parts(path: FilePath, on_progress: Callable[[float], None] | None = None) -> Iterator[Recording]:
    try:
        with _open(path) as file:
            size = os.fstat(file.fileno()).st_size if file.seekable() else 0
            source = _source(file)
            for part in _decode(source, size):
                if on_progress is not None and size:
                    on_progress(file.tell() / size)
                yield part
            if isinstance(source, WavStream) and source.fault:
                raise InputError(source.fault)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except av.FFmpegError as error:
        raise InputError(f"{path}: not audio, or truncated or damaged ({error.strerror})") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error


def _open(path: FilePath) -> "BinaryIO | nullcontext[BinaryIO]":
    if os.fspath(path) != STANDARD_INPUT:
        return Path(path).open("rb")
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("nothing is piped to standard input")
    return nullcontext(sys.stdin.buffer)


def _source(file: BinaryIO) -> BinaryIO | Pipe:
    head = file.read(HEAD_BYTES)
    if not head:
        raise InputError("the file is empty")
    if is_wav(head):
        return WavStream(head, file)
    if file.seekable():
        check_framing(head, file)
        return file
    if head[4:8] != b"ftyp":
        return Pipe(head, file)
    # An MP4's index may come last. It waits in memory, since audio never goes to a disk.
    whole = io.BytesIO(head + file.read(_MAX_PIPED_MP4_BYTES))
    if file.read(1):
        raise InputError(f"an MP4 of over {_MAX_PIPED_MP4_BYTES >> 20} MiB cannot be piped; name the file")
    return whole


def _decode(source: BinaryIO | Pipe, size: int) -> Iterator[Recording]:
    packets = {"max_size": str(_SMALL_PACKET_BYTES if size < _LONG_WAV_BYTES else _LARGE_PACKET_BYTES)}
    options = _OPTIONS | (_WAV_OPTIONS | packets if isinstance(source, WavStream) else {})
    with av.open(cast(BinaryIO, source), "r", container_options=options, **_ANY_TAGS) as container:
        if not container.streams.audio:
            raise InputError("the file has no audio track")
        stream = max(container.streams.audio, key=_is_default)
        if stream.codec_context is None:
            raise InputError("its audio is in a codec that cannot be read; export it as WAV")
        codec, offset, found_s = stream.codec_context.codec, OffsetRemover(), 0.0
        # Recordings of different formats may have been joined.
        for (rate, _channels), alike in groupby(_chunks(_frames(container, stream)), _rate_and_channels):
            resampler, facts = Resampler(rate), (not codec.lossless, rate, codec.name)
            for chunk in _with_look_ahead(chunk for _, chunk in alike):
                found_s += len(chunk) / rate
                yield Recording(offset.remove(resampler.push(chunk)), *facts)
            yield Recording(offset.remove(resampler.flush()), *facts)
        if not found_s:
            raise InputError("the file holds no samples")
        if found_s < (stated_s := _stated_seconds(container, stream)) - _LENGTH_TOLERANCE_S:
            raise InputError(f"the file is truncated: {found_s:.1f} s of {stated_s:.1f} s are there")


def _rate_and_channels(chunk: tuple[int, Samples]) -> tuple[int, int]:
    rate, samples = chunk
    return rate, samples.shape[1]


def _is_default(stream: av.AudioStream) -> bool:
    return bool(stream.disposition & av.stream.Disposition.default)


def _frames(container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    is_amr = stream.codec_context.name.startswith("amr")
    for packet in container.demux(stream):
        if is_amr and 0 < packet.size <= _AMR_PAUSE_MAX_BYTES:
            raise InputError(
                "it is AMR with silence suppression, which cuts off soft sounds and loses laughs; "
                "record as WAV, FLAC or M4A"
            )
        try:
            yield from stream.decode(packet)
        except av.InvalidDataError:
            # Tags may lie between an MP3's frames, and a padding byte after a WAV's last block.
            if container.format.name != "mp3" and packet.size > 1:
                raise


def _chunks(frames: Iterator[av.AudioFrame]) -> Iterator[tuple[int, Samples]]:
    """Gather frames into (frames, channels) floats, and yield each chunk after its rate."""
    for (sample_format, layout, rate), alike in groupby(frames, _format):
        graph = av.filter.Graph()
        # AudioResampler's threads outlive it, and would hang a process that is forked later.
        graph.threads = 1
        source = graph.add_abuffer(format=sample_format, layout=layout, sample_rate=rate)
        to_floats, sink = graph.add("aformat", sample_fmts="flt"), graph.add("abuffersink")
        graph.link_nodes(source, to_floats, sink).configure()
        graph.set_audio_frame_size(_CHUNK_FRAMES)
        for decoded in chain(alike, [None]):
            if decoded is not None:
                decoded.pts = None
            graph.push(decoded)
            with suppress(av.BlockingIOError, av.EOFError):  # it wants more, or has given all
                while True:
                    yield rate, _samples(cast(av.AudioFrame, graph.pull()))


def _format(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _samples(frame: av.AudioFrame) -> Samples:
    chunk = cast(Samples, frame.to_ndarray()).reshape(frame.samples, -1)
    if not is_sound(chunk):
        raise InputError("the file holds samples that are not numbers, or far past full scale")
    return chunk


def _with_look_ahead(chunks: Iterator[Samples]) -> Iterator[Samples]:
    """Make the first chunk of several channels long, so that they are mixed rightly from the start."""
    for first in islice(chunks, 1):
        more = islice(chunks, _LOOK_AHEAD_SAMPLES // first.size if first.shape[1] > 1 else 0)
        yield np.concatenate([first, *more])
    yield from chunks


def _stated_seconds(container: InputContainer, stream: av.AudioStream) -> float:
    """Return the length that the file's header states, or 0."""
    name = container.format.name
    if name.startswith("matroska") and len(container.streams) == 1:
        return ((container.duration or 0) - max(0, container.start_time or 0)) / av.time_base
    seconds = float((stream.duration or 0) * (stream.time_base or 0))
    if name == "mp3":  # without a header that promises more bytes than there are, the length is only a guess
        return seconds if seconds * (stream.codec_context.bit_rate or 0) / 8 > (container.size or 0) else 0
    return seconds if name.startswith(_STATES_LENGTH) else 0
