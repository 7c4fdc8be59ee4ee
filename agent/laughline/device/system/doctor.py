"""Checks an installation, and says what to do about each failure."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from laughline.audio.devices import DEFAULT_ALIASES
from laughline.data.errors import LaughlineError
from laughline.data.faults import Finding
from laughline.data.messages import MOVED_CARD
from laughline.device.listener.health import NOISY, NOISY_FLOOR_DB
from laughline.device.listener.monitor import READING_S, readings, why_closed
from laughline.device.listener.processing import processing
from laughline.device.listener.status import Live, live
from laughline.device.store import aggregates
from laughline.device.store.database import check_integrity, open_store
from laughline.device.store.machine import is_moved
from laughline.device.system import diagnosis
from laughline.host.settings import Settings
from laughline.models.card import KINDS
from laughline.models.registry import find_model
from laughline.pipeline import Pipeline

_OPENING_S = 6
_LISTEN_S = 6  # long enough for a dead or clipping input to be called so
_FAINT_DB = -90.0  # within 10 dB of the rounding noise of 16-bit audio


def examine(settings: Settings, device: str | None = None) -> Iterator[Finding]:
    try:
        yield _service(settings, live(settings))
    except LaughlineError as error:
        yield Finding("service", "failed", f"{error}; see `journalctl -u laughline`, and restart it")
    checks: dict[str, Callable[[], list[Finding]]] = {
        "microphone": lambda: _sound(settings, device),
        "models": lambda: [_models(settings)],
        "clock": lambda: [diagnosis.clock(settings)],
        "disk": lambda: [diagnosis.disk(settings.state_path)],
        "database": lambda: [_database(settings.state_path)],
        "wifi": lambda: diagnosis.wifi(settings),
        "upgrades": lambda: diagnosis.upgrades(settings),
    }
    for name, check in checks.items():
        try:
            yield from check()
        except (LaughlineError, OSError) as error:
            yield Finding(name, "failed", str(error))


def _service(settings: Settings, listener: Live) -> Finding:
    if listener.state == "not_running":
        advice = "run `sudo systemctl start laughline`, or `laughline listen`"
        return Finding("service", "failed", f"not running; {advice}")
    if listener.problems:
        return Finding("service", "failed", "; ".join(listener.problems))
    return diagnosis.service(settings)


def _sound(settings: Settings, device: str | None) -> list[Finding]:
    if closed := why_closed(settings):
        return [Finding(check, "skipped", closed) for check in ("microphone", "level", "noise floor")]
    with closing(readings(settings, device)) as stream:
        for reading in islice(stream, round(_OPENING_S / READING_S)):  # wait for the first sound
            if reading.level_db is not None:
                break
        seen = list(islice(stream, round(_LISTEN_S / READING_S)))
    levels, last = [reading.level_db for reading in seen if reading.level_db is not None], seen[-1]
    if last.detail not in ("", NOISY.detail) or not levels:
        return [Finding("microphone", "failed", last.detail or "it delivers no sound; check its plug")]
    level = Finding("level", "ok", f"peaks at {max(levels):.0f} dBFS")
    if max(levels) < _FAINT_DB and not last.is_gated:
        advice = "raise the gain with `alsamixer`"
        level = Finding("level", "failed", f"{level.text}, which is too faint; {advice}")
    floor = Finding("noise floor", "ok", f"{last.floor_db:.0f} dBFS")
    if last.floor_db > NOISY_FLOOR_DB:
        advice = "move the microphone away from fans and speakers, or lower its gain"
        floor = Finding("noise floor", "failed", f"{floor.text}, which hides laughs; {advice}")
    cautions = processing(last.microphone, last.address, is_gated=last.is_gated)
    if last.microphone in DEFAULT_ALIASES:
        cautions.append("a change of the default microphone would go unseen; name one in the settings")
    warnings = [Finding("microphone", "warning", caution) for caution in cautions]
    return [Finding("microphone", "ok", "it delivers sound"), *warnings, level, floor]


def _models(settings: Settings) -> Finding:
    try:
        models = [model.id for kind in KINDS if (model := find_model(kind, settings.state_path))]
        faults = list(Pipeline(settings.state_path).faults.values())
    except LaughlineError as error:
        models, faults = [], [str(error)]
    if faults:
        advice = "put it right with `laughline models install`"
        return Finding("models", "failed", "; ".join([*faults, advice]))
    return Finding("models", "ok", ", ".join(models))


def _database(state_dir: Path) -> Finding:
    with open_store(state_dir, create=False) as connection:
        check_integrity(connection, state_dir)
        if is_moved(aggregates.device(connection), state_dir):
            return Finding("database", "failed", MOVED_CARD)
    return diagnosis.database(state_dir)
