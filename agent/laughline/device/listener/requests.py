"""What the listener answers on its control socket."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from laughline.data.errors import InputError
from laughline.data.records import EventCount
from laughline.device.listener.control import Message
from laughline.device.listener.faults import listener_faults
from laughline.device.listener.listener import STARTING, Listener
from laughline.device.listener.mute import MAX_MUTE_S, Mute
from laughline.device.listener.status import Live

_CLOSE_WAIT_S = 1.0


class _MuteRequest(Struct):
    seconds: Annotated[float, Meta(gt=0, le=MAX_MUTE_S)] | None = None


def answer(listener: Listener, request: Message) -> Message:
    command = str(request.get("command"))
    if command.startswith("check"):
        listener.tick()  # what was heard before a check begins belongs to the room
        return listener.checks.handle(request, listener.reason_for_checks)
    if command == "monitor":
        listener.tick()
        reason, detail = listener.condition
        closed = "" if reason == "listening" else f"the microphone is closed: {reason.replace('_', ' ')}"
        reading = listener.monitor.reading(listener.microphone, listener.health, detail or closed)
        return msgspec.structs.asdict(reading)
    if command == "faults":
        return {"faults": listener_faults(listener)}
    if command == "mute":
        listener.mute.set(Mute(msgspec.convert(request, _MuteRequest).seconds))
        listener.tick()
        listener.microphone.close(_CLOSE_WAIT_S)
    elif command == "unmute":
        listener.mute.set(None)
        listener.tick()
    elif command == "write":
        listener.tick()
        listener.writer.write(listener.clock.now())
    elif command == "erase":
        listener.tick()
        listener.erase()
    elif command != "state":
        raise InputError(f"unknown command {command[:40]!r}")
    return msgspec.structs.asdict(_live(listener))


def _live(listener: Listener) -> Live:
    now, writer, screener = listener.clock.now(), listener.writer, listener.pipeline.screener
    problems = [*listener.pipeline.faults.values()]
    if writer.fault:
        problems.append(f"counts are held in memory until the disk takes writes again: {writer.fault}")
    if not listener.mute.is_saved:
        problems.append("the last mute or unmute is not saved, and would not survive a restart")
    events = [row for row in writer.tally.records.values() if isinstance(row, EventCount)]
    own_laughs = sum(row.n for row in events if row.kind == "laugh")
    unsaved = [row for row in writer.tally.records.values() if getattr(row, "reason", "") == "listening"]
    return Live(
        reason="starting" if listener.condition == STARTING else listener.condition.reason,
        detail=listener.condition.detail,
        microphone=listener.microphone.name,
        floor_db=listener.pipeline.detector.floor_db,
        mute=listener.mute.get(now),
        clock_trusted=now.trusted,
        downtime_seconds=listener.downtime_seconds(now),
        screening_model=screener.model.id if screener.model else None,
        problems=problems,
        unsaved_laughs=sum(counts.laughs for counts in unsaved) + own_laughs if writer.fault else 0,
        unsaved_seconds=sum(counts.seconds for counts in unsaved) if writer.fault else 0,
        is_checking=listener.checks.is_active,
    )
