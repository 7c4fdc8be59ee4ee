"""Finds and opens microphones through PortAudio. Any call can hang while a sound server is frozen."""

import ctypes
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from laughline.audio import SAMPLE_RATE, routing
from laughline.audio.ring import RingBuffer
from laughline.data.errors import InputError, LaughlineError

# Names that stand for whichever microphone the system prefers.
DEFAULT_ALIASES = ("default", "sysdefault", "pulse", "pipewire")
_ADDRESS = re.compile(r" \((hw:(\d+),\d+)\)$")  # it changes at a replug, so it is no part of the name
_AT_PORT = " @ "
_MAX_CHANNELS = 16  # an alias claims 32 or more, whatever is behind it
_ALIAS_RATE, _ALIAS_CHANNELS = 48_000, 2  # until it is known what is behind it
_FFMPEG_PLUGINS = (b"pcm.a52", b"pcm.lavrate")
_LATENCY_BLOCKS = 3
_RING_S = 12  # rides out a slow write to an SD card


class MicrophoneError(LaughlineError):
    """The microphone cannot be opened just now."""


@dataclass(frozen=True)
class InputDevice:
    name: str
    index: int
    channels: int
    rate: int
    is_default: bool
    address: str = ""  # as hw:1,0; an alias has none
    port: str = ""  # tells two microphones of one name apart


@dataclass(frozen=True)
class Capture:
    """An open stream, whose callback fills `ring`."""

    name: str  # of the microphone itself, which names its series
    device: InputDevice
    rate: int
    channels: int
    ring: RingBuffer
    close: Callable[[], None]
    address: str = ""  # of its sound card


def _hide_ffmpeg_plugins() -> None:
    """Keep PortAudio from trying ALSA's FFmpeg plugins, which are no microphones and would load 12 MiB."""
    with suppress(OSError):
        alsa, plugin = ctypes.CDLL("libasound.so.2"), ctypes.c_void_p()
        if alsa.snd_config_update() >= 0:
            config = ctypes.c_void_p.in_dll(alsa, "snd_config")
            for name in _FFMPEG_PLUGINS:
                if alsa.snd_config_search(config, name, ctypes.byref(plugin)) == 0:
                    alsa.snd_config_delete(plugin)


def _portaudio() -> Any:
    _hide_ffmpeg_plugins()  # the import starts PortAudio
    try:
        import sounddevice
    except OSError as error:
        raise InputError("PortAudio is missing: run `sudo apt-get install libportaudio2`") from error
    return sounddevice


def list_microphones() -> list[InputDevice]:
    """Return the inputs that are there now. No stream may be open."""
    portaudio = _portaudio()
    try:
        if portaudio._initialized:  # PortAudio lists devices only as it starts
            portaudio._terminate()
        _hide_ffmpeg_plugins()
        portaudio._initialize()
        devices = [
            _device(found, is_default=found["index"] == portaudio.default.device[0])
            for found in portaudio.query_devices()
            if found["max_input_channels"] > 0
        ]
    except portaudio.PortAudioError as error:
        raise MicrophoneError(f"the sound system does not answer ({error})") from error
    names = Counter(device.name for device in devices)
    return [_with_port(device) if names[device.name] > 1 else device for device in devices]


def _device(found: dict[str, Any], *, is_default: bool) -> InputDevice:
    name, address, port = found["name"], "", f"#{found['index']}"
    if card := _ADDRESS.search(name):
        name, address, port = name[: card.start()], card[1], routing.card_port(card[2]) or card[1]
    rate = round(found["default_samplerate"])
    return InputDevice(name, found["index"], found["max_input_channels"], rate, is_default, address, port)


def _with_port(device: InputDevice) -> InputDevice:
    suffix = _AT_PORT + device.port
    return replace(device, name=device.name.removesuffix(suffix) + suffix)


def choose(devices: list[InputDevice], name: str | None) -> InputDevice:
    """Return the device with this name, or the only one whose name contains it. None means the default."""
    if name is None:
        matches = [device for device in devices if device.is_default] or devices
    else:
        matches = _matching(devices, name.strip().casefold())
    if len(matches) == 1:
        return matches[0]
    if matches:
        names = ", ".join(device.name for device in matches)
        raise MicrophoneError(f"several microphones match: {names}; name just one")
    missing = "no microphone is connected" if name is None else f"the microphone {name!r} is not connected"
    raise MicrophoneError(f"{missing}; `laughline devices` lists those that are")


def _matching(devices: list[InputDevice], name: str) -> list[InputDevice]:
    part, _, port = name.rpartition(_AT_PORT)
    if part and (there := [_with_port(device) for device in devices if device.port.casefold() == port]):
        return [device for device in there if part in device.name.casefold()]  # even while its twin is away
    wanted = _ADDRESS.sub("", name)
    matches = [device for device in devices if device.name.casefold() == wanted]
    matches = matches or [device for device in devices if wanted in device.name.casefold()]
    return [device for device in matches if name.endswith(f"({device.address})")] or matches


def open_capture(name: str | None, block_s: float, on_move: Callable[[], None]) -> Capture:
    """Open a microphone with its own rate and all its channels, since ALSA converts them badly.

    `on_move` is called if a sound server puts another microphone behind the open stream.
    """
    devices = list_microphones()
    device = choose(devices, name)
    if device.address:
        return _open(device, device.rate, device.channels, block_s)
    capture = _open(device, _ALIAS_RATE, min(_ALIAS_CHANNELS, device.channels), block_s)
    card = routing.card_route()
    if (route := card or routing.server_route()) is None:
        return capture
    if (route.rate, route.channels) != (capture.rate, capture.channels):
        capture.close()
        capture = _open(device, route.rate, route.channels, block_s)
    if device.name in DEFAULT_ALIASES:
        true_name = next((each.name for each in devices if each.address == route.name), route.name)
        capture = replace(capture, name=true_name)
    if card:
        return replace(capture, address=card.name)
    stop_watching, close_stream = routing.watch_server(route, on_move), capture.close

    def close() -> None:
        stop_watching()
        close_stream()

    return replace(capture, close=close)


def _open(device: InputDevice, rate: int, channels: int, block_s: float) -> Capture:
    """Open a stream in this format, or else in the nearest that the device offers."""
    portaudio, failure = _portaudio(), None
    rates = dict.fromkeys([rate, device.rate, 48_000, 44_100, SAMPLE_RATE])
    channel_counts = dict.fromkeys([min(channels, _MAX_CHANNELS), 2, 1, device.channels])
    for offered in product(rates, channel_counts):
        try:
            return _start(portaudio, device, *offered, block_s)
        except portaudio.PortAudioError as error:
            failure = failure or error
    raise MicrophoneError(f"the microphone {device.name!r} cannot be opened; is it in use? ({failure})")


def _start(portaudio: Any, device: InputDevice, rate: int, channels: int, block_s: float) -> Capture:
    ring = RingBuffer(_RING_S * rate, channels)

    def copy_in(samples: Any, _frames: int, _time: object, status: Any) -> None:
        ring.write(samples, after_loss=status.input_overflow)

    stream = portaudio.InputStream(
        device=device.index,
        samplerate=rate,
        channels=channels,
        dtype="float32",
        blocksize=round(block_s * rate),
        latency=_LATENCY_BLOCKS * block_s,
        callback=copy_in,
    )
    try:
        stream.start()
    except portaudio.PortAudioError:
        stream.close()
        raise
    return Capture(device.name, device, rate, channels, ring, stream.close, device.address)
