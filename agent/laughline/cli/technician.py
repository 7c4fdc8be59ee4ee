"""`laughline devices`, `doctor` and `monitor`."""

import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from itertools import chain
from typing import NoReturn

import click

from laughline.audio.devices import list_microphones
from laughline.data.errors import LaughlineError
from laughline.data.faults import Finding
from laughline.detect.detector import Decision
from laughline.device.listener.level_monitor import MonitorReading
from laughline.device.listener.monitor import readings
from laughline.device.system.doctor import examine
from laughline.device.system.speed import time_stages
from laughline.host.logs import silence_native_libraries
from laughline.host.settings import Settings
from laughline.terminal.extras import entry_point, needing_extra
from laughline.terminal.options import echo_json, json_option, settings_options

_METER_CELLS, _METER_RANGE_DB = 30, 90
_FROZEN_S = 10
_CLEAR_LINE = "\r\x1b[K"

device_option = click.option("--device", metavar="NAME", help="Try this microphone, and not the listener's.")


@click.command()
@json_option
def devices(as_json: bool) -> None:
    """List the microphones. Any unique part of a name chooses one."""
    try:
        found = ThreadPoolExecutor().submit(list_microphones).result(_FROZEN_S)
    except TimeoutError:
        click.echo("laughline: the sound server does not answer; restart it", err=True)
        _exit(failed=True)
    if as_json:
        echo_json([asdict(device) for device in found])
        return
    for device in found:
        default = ", default" if device.is_default else ""
        click.echo(f"{device.name}  ({device.rate} Hz, {device.channels} in{default})")
    if not found:
        click.echo("No microphone is free. One that a running listener holds is not listed.")


@click.command()
@device_option
@click.option("--speed", is_flag=True, help="Say instead whether this computer is fast enough.")
@json_option
@settings_options
def doctor(device: str | None, speed: bool, as_json: bool, settings: Settings) -> None:
    """Check the service, microphone, level, noise floor, models, clock, disk, Wi-Fi and link, or a clinic."""
    silence_native_libraries()
    findings = []
    for finding in time_stages(settings.state_path) if speed else _examine(settings, device):
        findings.append(finding)
        if not as_json:
            colour = {"ok": "green", "failed": "red"}.get(finding.result, "yellow")
            click.echo(f"{click.style(finding.result.ljust(8), colour)}{finding.check:13}{finding.text}")
    if as_json:
        echo_json([{"check": each.check, "result": each.result, "text": each.text} for each in findings])
    _exit(any(finding.result == "failed" for finding in findings))


@click.command()
@device_option
@settings_options
def monitor(device: str | None, settings: Settings) -> None:
    """Show the live level, the floor, and why each sound was kept or dropped. Nothing is stored."""
    silence_native_libraries()
    on_terminal = sys.stdout.isatty()
    with suppress(KeyboardInterrupt):
        for count, reading in enumerate(readings(settings, device)):
            for decision in reading.decisions:
                line = _explain(decision, reading.threshold)
                click.echo(_CLEAR_LINE + line if on_terminal else line)
            if on_terminal:
                click.echo(_CLEAR_LINE + _meter(reading), nl=False)
            elif count % 4 == 3:  # once a second
                click.echo(_meter(reading))
    click.echo()
    _exit(failed=False)


def _clinic(settings: Settings) -> Iterator[Finding]:
    with needing_extra("fleet"):
        yield from entry_point("examine_clinic")(settings)


def _examine(settings: Settings, device: str | None) -> Iterable[Finding]:
    return _clinic(settings) if settings.is_clinic else chain(examine(settings, device), _link(settings))


def _link(settings: Settings) -> Iterator[Finding]:
    if settings.fleet is None:
        return
    try:
        with needing_extra("fleet"):
            from laughline.device.sync.checkup import check_link
    except LaughlineError as error:
        yield Finding("link", "failed", str(error))
    else:
        yield check_link(settings)


def _meter(reading: MonitorReading) -> str:
    if reading.detail or reading.level_db is None:
        return reading.detail or "waiting for sound"
    cells = min(_METER_CELLS, max(0, round((1 + reading.level_db / _METER_RANGE_DB) * _METER_CELLS)))
    bar = ("#" * cells).ljust(_METER_CELLS)
    return f"[{bar}] level {reading.level_db:4.0f} dBFS   floor {reading.floor_db:4.0f} dBFS"


def _explain(decision: Decision, threshold: float) -> str:
    reason = "a crowd or a broadcast" if decision.verdict == "crowd" else decision.verdict
    outcome = "accepted: a laugh" if reason == "laugh" else f"dropped: {reason}"
    length_s, probability = decision.end - decision.start, decision.laugh_probability
    return f"{outcome} ({length_s:.1f} s, probability {probability:.2f}; it takes {threshold:.2f})"


def _exit(failed: bool) -> NoReturn:
    """Exit without waiting for PortAudio, which hangs while a sound server is frozen."""
    sys.stdout.flush()
    os._exit(failed)
