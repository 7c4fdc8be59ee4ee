"""Live levels and decisions: the running listener's, or else those of a listener that stores nothing."""

import time
from collections.abc import Generator

import msgspec

from laughline.audio.microphone import QUICK_BLOCK_S, Microphone
from laughline.data.errors import InputError
from laughline.device.clock import Clock
from laughline.device.listener.ambient import read_ambient
from laughline.device.listener.control import ask
from laughline.device.listener.health import SignalHealth
from laughline.device.listener.level_monitor import LevelMonitor, MonitorReading
from laughline.device.listener.mute import read_mute
from laughline.device.listener.status import live
from laughline.device.store.rollouts import in_force
from laughline.host.memory import keep_memory_off_disk
from laughline.host.settings import Settings
from laughline.pipeline import Pipeline

READING_S = 0.25


def readings(settings: Settings, device: str | None = None) -> Generator[MonitorReading]:
    """Yield the listener's readings, since most microphones allow one reader, or else a free microphone's."""
    if device is not None or live(settings).reason in ("not_running", "ambient_off"):
        yield from _own_readings(settings, device or settings.microphone)
    while True:
        yield msgspec.convert(ask(settings.state_path, "monitor"), MonitorReading)
        time.sleep(READING_S)


def why_closed(settings: Settings) -> str:
    """Return why the household's controls keep the microphone closed, to the technician's tools too."""
    now, mute = Clock(always_trusted=settings.trust_clock).now(), read_mute(settings.state_path)
    if mute and mute.at(now):
        return "the household has muted the device"
    if not settings.kiosk.walk_up and read_ambient(settings.state_path) is False:
        return "the household lets it listen only during checks"
    return "it is quiet hours" if in_force(settings).is_quiet(now.wall) else ""


def _own_readings(settings: Settings, device: str | None) -> Generator[MonitorReading]:
    keep_memory_off_disk()
    pipeline, health = Pipeline(settings.state_path), SignalHealth()
    microphone = Microphone(device, settings.channel if device == settings.microphone else None)
    microphone.set_block(QUICK_BLOCK_S)
    monitor = LevelMonitor(pipeline)
    try:
        while True:
            closed = why_closed(settings)
            microphone.want(not closed)
            time.sleep(READING_S)
            if isinstance(microphone.fault, InputError):
                raise microphone.fault
            reading = microphone.read()
            monitor.hear(reading.samples)
            pipeline.push(reading.samples)
            if reading.gap_follows or closed:
                pipeline.flush()
            if reading.seconds:
                health.update(reading.raw, reading.seconds, pipeline.detector.floor_db)
            detail = closed or str(microphone.fault or health.condition.detail)
            yield monitor.reading(microphone, health, detail)
    finally:
        microphone.close(timeout_s=1)
