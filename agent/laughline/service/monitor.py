"""Live levels and decisions: the running listener's, or else those of a listener that stores nothing."""

import time
from collections.abc import Generator

import msgspec

from laughline.audio.microphone import Microphone
from laughline.errors import InputError
from laughline.service.clock import Clock
from laughline.service.control import ask
from laughline.service.ear import Ear
from laughline.service.health import SignalHealth
from laughline.service.memory import keep_memory_off_disk
from laughline.service.mute import read_mute
from laughline.service.status import live
from laughline.service.watch import Glance
from laughline.settings import Settings

GLANCE_S = 0.25


def glances(settings: Settings, device: str | None = None, *, own: bool = False) -> Generator[Glance]:
    """Most microphones allow one reader, so a running listener is asked unless another device is named."""
    if own or device is not None or live(settings).state == "not_running":
        yield from _own_glances(settings, device or settings.microphone)
    while True:
        yield msgspec.convert(ask(settings.state_path, "monitor"), Glance)
        time.sleep(GLANCE_S)


def why_closed(settings: Settings) -> str:
    """The household's controls bind the technician's tools too."""
    now, mute = Clock(always_trusted=settings.trust_clock).now(), read_mute(settings.state_path)
    if mute and mute.at(now):
        return "the household has muted the device"
    return "it is quiet hours" if settings.is_quiet(now.wall) else ""


def _own_glances(settings: Settings, device: str | None) -> Generator[Glance]:
    keep_memory_off_disk()
    ear, microphone, health = Ear(settings.state_path), Microphone(device), SignalHealth()
    try:
        while True:
            closed = why_closed(settings)
            microphone.want(not closed)
            time.sleep(GLANCE_S)
            if isinstance(microphone.fault, InputError):
                raise microphone.fault
            reading = microphone.read()
            ear.push(reading.samples)
            if reading.gap_follows or closed:
                ear.flush()
            if reading.seconds:
                health.update(reading.raw, reading.seconds, ear.detector.floor_db)
            yield ear.glance(closed or str(microphone.fault or health.condition.detail))
    finally:
        microphone.close(timeout_s=1)
