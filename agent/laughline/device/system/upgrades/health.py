"""Tests the release that is installed, from outside, with commands that every release has."""

import json
import os
import subprocess
import time
from typing import Any

from laughline.data.errors import LaughlineError
from laughline.device.listener.control import SYSTEM_STATE, ask
from laughline.device.system import installation
from laughline.device.system.upgrades.history import UpgradeAttempt
from laughline.host import services
from laughline.host.logs import log
from laughline.host.settings import LOOPBACK, SETTINGS_VARIABLE, SYSTEM_SETTINGS

_PROGRAM = str(services.PREFIX / "bin/laughline")
_COMMAND_LIMIT_S = 600
_KIOSK_URL = f"http://{LOOPBACK}:8480/"
_AS_SERVICE: dict[str, Any] = {
    "user": "laughline",
    "group": "laughline",
    "extra_groups": ["audio"],
    "umask": 0o007,
}
_OF_THE_ROOM = {"level", "noise floor", "clock", "disk"}  # `doctor`'s checks that no release is to blame for
_MAY_BE_CHANCE = {"link", "next upgrade", "wifi", "microphone"}  # a router went down, or a noise gate shut


def failing_checks(*, watch_s: float) -> set[str]:
    """Return the name of each service that does not keep running, and of each check that fails."""
    restarts = {unit: _restarts(unit) for unit in installation.device_units()}
    time.sleep(watch_s)
    failing = _failing_in_doctor()
    if _has_listener_problem():  # `doctor` gives one line to the service, which an older fault may hold
        failing.add("listener")
    if _run(_PROGRAM, "demo", **_AS_SERVICE).returncode:  # quiet hours may keep the listener from trying
        failing.add("demo")
    if _run(_PROGRAM, "service", "upgrade", "--check").returncode:
        failing.add("next upgrade")
    if installation.KIOSK in restarts and _run("curl", "--fail", "--silent", _KIOSK_URL).returncode:
        failing.add("screen")
    for unit, before in restarts.items():
        if not services.is_running(unit) or _restarts(unit) != before:
            failing.add(unit)
    return failing


def judged(version: str, *, failing_before: set[str], failing_after: set[str]) -> UpgradeAttempt:
    """Return an attempt's outcome. A release is not blamed for a fault that the device already had."""
    if not (new := failing_after - failing_before - _OF_THE_ROOM):
        return UpgradeAttempt(version, "installed", "")
    reason = f"it broke these: {', '.join(sorted(new))}"
    return UpgradeAttempt(version, "interrupted" if new <= _MAY_BE_CHANCE else "failed", reason)


def _failing_in_doctor() -> set[str]:
    try:
        findings = json.loads(_run(_PROGRAM, "doctor", "--json", **_AS_SERVICE).stdout)
    except json.JSONDecodeError:
        return {"doctor"}
    failed = [each for each in findings if each["result"] == "failed"]
    for each in failed:
        log.warning("%s: %s", each["check"], each["text"])
    return {each["check"] for each in failed}


def _has_listener_problem() -> bool:
    try:
        return bool(ask(SYSTEM_STATE, "state").get("problems"))
    except LaughlineError:
        return True


def _restarts(unit: str) -> str:
    return services.run("systemctl", "show", "--value", "--property=NRestarts", unit)


def _run(*command: str, **user: Any) -> subprocess.CompletedProcess[str]:
    environment = {"PATH": os.environ["PATH"], SETTINGS_VARIABLE: str(SYSTEM_SETTINGS)}
    limited = ["timeout", "--signal=KILL", str(_COMMAND_LIMIT_S), *command]
    return subprocess.run(limited, env=environment, cwd="/", stdout=subprocess.PIPE, text=True, **user)
