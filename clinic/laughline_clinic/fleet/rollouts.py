"""Sends a model or a setting to devices, takes it back, and says how far each has got.

Every change signs a new plan for each device that it touches. The collector only passes plans on.
"""

import hashlib
import time
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec import Struct
from sqlalchemy import Connection, Row, delete, func, insert, select, update

from laughline.data.errors import InputError, ModelError
from laughline.data.rollouts import MAX_MODEL_BYTES, MODEL_KINDS, PART_BYTES, Change, Plan
from laughline.data.snapshot import Heartbeat
from laughline.data.wording import listed
from laughline.host.settings import Settings
from laughline.link.sent_settings import with_setting
from laughline.link.signatures import sign
from laughline_clinic.db.connection import upsert
from laughline_clinic.db.schema import bundles, plans, rollout_devices, rollouts, stores

RolloutState = Literal["waiting", "applied", "refused", "changed", "replaced", "rolling back", "rolled back"]
_MS_PER_S = 1000
_NOTES = {
    "untrusted": "The device does not know the clinic's key; have it join again, with a new file.",
    "unusable": "The device cannot use it; upgrade the device, or see `journalctl -u laughline-sync` there.",
    "changed": "Another model has since been installed on the device by hand.",
}


class DeviceRollout(Struct, frozen=True):
    id: int
    device: str
    at: int  # when it was rolled out
    what: str
    state: RolloutState
    note: str = ""  # what to do about it


def roll_out_model(
    connection: Connection, key: Ed25519PrivateKey, directory: Path, devices: Collection[str] | None
) -> tuple[int, list[str]]:
    """Send a model, and return the rollout's number and its warnings.

    None for `devices` is all, now and later.
    """
    from laughline.models.bundle import pack
    from laughline.models.model import Model
    from laughline.screening.screener import verify

    if (model := Model(directory)).card.kind not in MODEL_KINDS:
        raise ModelError(
            f"{directory}: this is a {model.card.kind} model, and a clinic can send only "
            f"{listed(MODEL_KINDS)} models, which do not change what a device keeps"
        )
    verify(model)
    if len(bundle := pack(model.directory)) > MAX_MODEL_BYTES:
        raise ModelError(f"{directory}: a model of over {MAX_MODEL_BYTES >> 20} MB cannot be sent")
    digest = hashlib.sha256(bundle).hexdigest()
    parts = [
        {"bundle": digest, "part": part, "data": bundle[start : start + PART_BYTES]}
        for part, start in enumerate(range(0, len(bundle), PART_BYTES))
    ]
    connection.execute(upsert(connection, bundles).on_conflict_do_nothing(), parts)
    change = {"kind": "model", "name": model.card.kind, "value": digest, "parts": len(parts)}
    return _roll_out(connection, key, devices, **change, model=model.id), model.card.warnings


def roll_out_setting(
    connection: Connection, key: Ed25519PrivateKey, name: str, value: str, devices: Collection[str] | None
) -> int:
    with_setting(Settings(), name, value)
    change = {"kind": "setting", "name": name, "value": value, "parts": 0}
    try:
        msgspec.convert({"rollout": 0, **change}, Change)
    except msgspec.ValidationError as error:
        raise InputError(f"{name}: the value is too long to send") from error
    return _roll_out(connection, key, devices, **change, model=None)


def roll_back(
    connection: Connection, key: Ed25519PrivateKey, rollout: int, devices: Collection[str] | None
) -> list[str]:
    """Return each device to what the clinic sent before, or else to its own, and name them."""
    if not 0 < rollout <= (connection.scalar(select(func.max(rollouts.c.id))) or 0):
        raise InputError(f"there is no rollout {rollout}; `laughline clinic rollouts` lists them")
    having = select(rollout_devices.c.device).filter_by(rollout=rollout, rolled_back=False)
    holders = set(connection.scalars(having))
    if devices is None:
        connection.execute(update(rollouts).filter_by(id=rollout).values(to_all=False))
    elif unknown := set(devices) - holders:
        raise InputError(f"rollout {rollout} is not in force on {listed(sorted(unknown))}")
    names = sorted(holders if devices is None else set(devices))
    theirs = update(rollout_devices).filter_by(rollout=rollout).where(rollout_devices.c.device.in_(names))
    connection.execute(theirs.values(rolled_back=True))
    _sign_plans(connection, key, names)
    return names


def admit(connection: Connection, key: Ed25519PrivateKey, device: str) -> None:
    """Give a new device its first plan, with all that was rolled out to every device."""
    for rollout in connection.scalars(select(rollouts.c.id).filter_by(to_all=True)).all():
        row = {"rollout": rollout, "device": device, "rolled_back": False}
        connection.execute(upsert(connection, rollout_devices).on_conflict_do_nothing(), row)
    _sign_plans(connection, key, [device])


def dismiss(connection: Connection, device: str) -> None:
    for table in (plans, rollout_devices):
        connection.execute(delete(table).filter_by(device=device))


def device_rollouts(connection: Connection, *devices: str) -> dict[str, list[DeviceRollout]]:
    """Return the rollouts of every device that has any, or of those named. The latest comes first."""
    heartbeats: dict[str, Heartbeat] = {}
    query = select(*stores.c["device", "heartbeat"])
    if devices:
        query = query.where(stores.c.device.in_(devices))
    for name, text in connection.execute(query):
        beat = msgspec.json.decode(text, type=Heartbeat)
        heartbeats[name] = max(beat, heartbeats.get(name, beat), key=lambda each: each.at)
    found = {}
    for name, rows in _history(connection, devices or None).items():
        standing = _standing(rows)
        found[name] = [
            DeviceRollout(
                row.id, name, row.at, _what(row), *_state(row, row in standing, heartbeats.get(name))
            )
            for row in reversed(rows)
        ]
    return found


def _roll_out(
    connection: Connection, key: Ed25519PrivateKey, devices: Collection[str] | None, **change: Any
) -> int:
    known = set(connection.scalars(select(plans.c.device)))
    if unknown := set(devices or ()) - known:
        raise InputError(f"`laughline clinic add-device` has given no login to {listed(sorted(unknown))}")
    statement = insert(rollouts).values(at=int(time.time()), to_all=devices is None, **change)
    rollout: int = connection.execute(statement.returning(rollouts.c.id)).scalar_one()
    if names := sorted(known if devices is None else set(devices)):
        rows = [{"rollout": rollout, "device": name, "rolled_back": False} for name in names]
        connection.execute(insert(rollout_devices), rows)
    _sign_plans(connection, key, names)
    return rollout


def _history(connection: Connection, devices: Collection[str] | None) -> dict[str, list[Row[Any]]]:
    query = select(rollouts, *rollout_devices.c["device", "rolled_back"])
    query = query.join(rollout_devices, rollout_devices.c.rollout == rollouts.c.id)
    if devices is not None:
        query = query.where(rollout_devices.c.device.in_(devices))
    history = defaultdict(list)
    for row in connection.execute(query.order_by(rollout_devices.c.device, rollouts.c.id)):
        history[row.device].append(row)
    return history


def _standing(history: list[Row[Any]]) -> list[Row[Any]]:
    """Return, of each setting and each kind of model, the latest that was not rolled back."""
    return list({(row.kind, row.name): row for row in history if not row.rolled_back}.values())


def _sign_plans(connection: Connection, key: Ed25519PrivateKey, devices: Collection[str]) -> None:
    # The time, so that plans still count up after the clinic has gone back to a backup.
    serial = max(int(time.time() * _MS_PER_S), (connection.scalar(select(func.max(plans.c.serial))) or 0) + 1)
    history, rows = _history(connection, devices), []
    for name in devices:
        changes = [
            Change(row.id, row.kind, row.name, row.value, row.parts) for row in _standing(history[name])
        ]
        signed = sign(Plan(name, serial, changes), key)
        rows.append({"device": name, "serial": serial, "plan": signed.plan, "signature": signed.signature})
    if rows:
        connection.execute(delete(plans).where(plans.c.device.in_(devices)))
        connection.execute(insert(plans), rows)


def _what(row: Row[Any]) -> str:
    return f"model {row.model}" if row.kind == "model" else f"{row.name} = {row.value}"


def _state(row: Row[Any], is_standing: bool, beat: Heartbeat | None) -> tuple[RolloutState, str]:
    # An earlier plan's numbers may be those of a database that has since been lost.
    is_later = beat is not None and beat.rollouts.serial >= row.at * _MS_PER_S
    outcome = beat.rollouts.outcomes.get(str(row.id)) if beat and is_later else None
    if row.rolled_back:
        return "rolling back" if outcome == "applied" else "rolled back", ""
    if not is_standing:
        return "replaced", ""
    if beat is None or outcome is None:
        return ("refused", _NOTES["untrusted"]) if beat and beat.rollouts.untrusted else ("waiting", "")
    if outcome != "applied":
        return "refused", _NOTES["unusable"]
    is_changed = row.kind == "model" and beat.models.get(row.name) != row.model
    return ("changed", _NOTES["changed"]) if is_changed else ("applied", "")
