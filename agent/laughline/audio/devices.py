"""Finds and opens microphones through PortAudio.

Any of these calls can hang while a sound server is frozen.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

from laughline.audio import SAMPLE_RATE
from laughline.audio.ring import RingBuffer
from laughline.errors import InputError, LaughlineError

_CARD_NUMBER = re.compile(r" \(hw:\d+,\d+\)$")  # it changes at a replug, so it is no part of the name
_BLOCK_S = 0.08  # few wake-ups, and still a decision within a second of a laugh's end
_RING_S = 8  # rides out a slow write to an SD card


class MicrophoneError(LaughlineError):
    """The microphone cannot be opened just now."""


@dataclass(frozen=True)
class Device:
    name: str
    index: int
    channels: int
    rate: int
    is_default: bool


@dataclass(frozen=True)
class Capture:
    """An open stream, whose callback fills `ring`."""

    name: str
    rate: int
    channels: int
    ring: RingBuffer
    close: Callable[[], None]


def _portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise InputError("PortAudio is missing: run `sudo apt-get install libportaudio2`") from error
    return sounddevice


def list_microphones() -> list[Device]:
    """Return the inputs that are there now. No stream may be open."""
    portaudio = _portaudio()
    try:
        if portaudio._initialized:  # PortAudio lists devices only as it starts
            portaudio._terminate()
        portaudio._initialize()
        default = portaudio.default.device[0]
        return [
            Device(
                _CARD_NUMBER.sub("", found["name"]),
                found["index"],
                found["max_input_channels"],
                round(found["default_samplerate"]),
                found["index"] == default,
            )
            for found in portaudio.query_devices()
            if found["max_input_channels"] > 0
        ]
    except portaudio.PortAudioError as error:
        raise MicrophoneError(f"the sound system does not answer ({error})") from error


def choose(devices: list[Device], name: str | None) -> Device:
    """Return the device with this name, or the only one whose name contains it. None means the default."""
    if name is None:
        matches = [device for device in devices if device.is_default] or devices
    else:
        wanted = _CARD_NUMBER.sub("", name.strip()).casefold()
        matches = [device for device in devices if device.name.casefold() == wanted]
        matches = matches or [device for device in devices if wanted in device.name.casefold()]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise MicrophoneError(
            f"several microphones match: {', '.join(d.name for d in matches)}; name just one"
        )
    missing = "no microphone is connected" if name is None else f"the microphone {name!r} is not connected"
    raise MicrophoneError(f"{missing}; `laughline devices` lists those that are")


def open_capture(name: str | None) -> Capture:
    """Open a microphone at 16 kHz mono, or else in the nearest format that it offers."""
    portaudio, device = _portaudio(), choose(list_microphones(), name)
    rates = dict.fromkeys([SAMPLE_RATE, device.rate, 48_000, 44_100])
    channel_counts = sorted({1, min(2, device.channels), device.channels})
    failure = None
    for rate, channels in product(rates, channel_counts):
        try:
            return _start(portaudio, device, rate, channels)
        except portaudio.PortAudioError as error:
            failure = error
    raise MicrophoneError(f"the microphone {device.name!r} cannot be opened; is it in use? ({failure})")


def _start(portaudio: Any, device: Device, rate: int, channels: int) -> Capture:
    ring = RingBuffer(_RING_S * rate, channels)

    def copy_in(samples: Any, _frames: int, _time: object, status: Any) -> None:
        ring.write(samples, after_loss=status.input_overflow)

    stream = portaudio.InputStream(
        device=device.index,
        samplerate=rate,
        channels=channels,
        dtype="float32",
        blocksize=round(_BLOCK_S * rate),
        latency=3 * _BLOCK_S,
        callback=copy_in,
    )
    try:
        stream.start()
    except portaudio.PortAudioError:
        stream.close()
        raise
    return Capture(device.name, rate, channels, ring, stream.close)
