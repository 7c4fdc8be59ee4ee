"""Those of `doctor`'s checks that are quick and need no sound, so that each heartbeat can carry them."""

import os
import shutil
from importlib.metadata import version
from pathlib import Path

from laughline.data.errors import LaughlineError
from laughline.data.faults import Finding
from laughline.device.clock import Clock
from laughline.device.listener.control import SYSTEM_STATE, NotRunningError, ask
from laughline.device.network import view
from laughline.device.network.wifi import WifiError, open_wifi
from laughline.device.store.database import set_aside_copies
from laughline.device.system.upgrades import choice
from laughline.device.system.upgrades.history import UpgradeHistory, read_history
from laughline.host.services import UNITS_FOLDER, is_live
from laughline.host.settings import Settings

_MIN_FREE_MB = 100
_ANSWER_S = 10
_CGROUP_CONTROLLERS = Path("/sys/fs/cgroup/cgroup.controllers")
_ENABLED = UNITS_FOLDER / "multi-user.target.wants/laughline.service"


def fault_codes(settings: Settings) -> list[str]:
    state_dir = settings.state_path
    findings = [service(settings), clock(settings), disk(state_dir), database(state_dir), *wifi(settings)]
    findings += upgrades(settings)
    return sorted({*_listener_faults(state_dir), *(each.fault for each in findings if each.fault)})


def _listener_faults(state_dir: Path) -> list[str]:
    try:
        return list(ask(state_dir, "faults", timeout_s=_ANSWER_S)["faults"])
    except NotRunningError:
        return ["not_running"]
    except LaughlineError:
        return ["no_answer"]


def service(settings: Settings) -> Finding:
    """Check what a running listener cannot tell of itself."""
    if _is_under_systemd(settings):
        if not _ENABLED.exists():
            advice = "run `sudo systemctl enable laughline`"
            return Finding("service", "failed", f"it will not start at boot; {advice}", "not_enabled")
        if _CGROUP_CONTROLLERS.exists() and "memory" not in _CGROUP_CONTROLLERS.read_text().split():
            advice = "add `cgroup_enable=memory` to /boot/firmware/cmdline.txt, and reboot"
            return Finding(
                "service", "failed", f"the kernel cannot cap its memory; {advice}", "no_memory_cap"
            )
    return Finding("service", "ok", "running")


def clock(settings: Settings) -> Finding:
    if Clock(always_trusted=settings.trust_clock).now().trusted:
        return Finding("clock", "ok", f"trusted; the time zone is {settings.zone}")
    advice = "run `sudo timedatectl set-ntp true`, or fit a clock battery and set `trust_clock = true`"
    return Finding("clock", "failed", f"not synchronised; {advice}", "clock_unset")


def disk(state_dir: Path) -> Finding:
    folder = next(path for path in (state_dir.absolute(), *state_dir.absolute().parents) if path.exists())
    free_mb = shutil.disk_usage(folder).free // 10**6
    if not os.access(folder, os.W_OK):
        text = f"{folder} cannot be written; use sudo, or check for a failing SD card"
        return Finding("disk", "failed", text, "disk_unwritable")
    if free_mb < _MIN_FREE_MB:
        text = f"only {free_mb} MB are free at {folder}; free some space"
        return Finding("disk", "failed", text, "disk_full")
    if state_dir.is_dir() and state_dir.stat().st_mode & 0o007:
        text = f"{state_dir} is open to every user; close it with `chmod o-rwx`"
        return Finding("disk", "failed", text, "data_exposed")
    return Finding("disk", "ok", f"{free_mb:,} MB free")


def database(state_dir: Path) -> Finding:
    if copies := set_aside_copies(state_dir):
        advice = "check the SD card, rescue what you need with sqlite3's `.recover`, and delete that folder"
        text = f"a damaged one was set aside in {copies[-1]}; {advice}"
        return Finding("database", "failed", text, "database_damaged")
    return Finding("database", "ok", "sound")


def wifi(settings: Settings) -> list[Finding]:
    """Check that a household could give the device a new network."""
    if not _is_under_systemd(settings) or settings.kiosk.walk_up:
        return []
    if not view.RUNTIME.exists():
        text = "its service is not running; run `sudo systemctl start laughline-network`"
        return [Finding("wifi", "failed", text, "wifi_unavailable")]
    try:
        with open_wifi():
            return [Finding("wifi", "ok", "it can take a new network")]
    except WifiError as error:
        advice = "unless it is to stay on a cable, set the Wi-Fi country in `sudo raspi-config`"
        return [Finding("wifi", "warning", f"{error}; {advice}", "wifi_unavailable")]


def upgrades(settings: Settings) -> list[Finding]:
    return last_upgrades(read_history()) if _is_under_systemd(settings) and choice.is_accepted() else []


def last_upgrades(history: UpgradeHistory) -> list[Finding]:
    if history.must_return:
        return [Finding("upgrades", "ok", "one is under way")]
    warnings = []
    if history.tried_by == version("laughline") and (last := history.attempts[-1]).outcome != "installed":
        then = "it will be tried again" if history.may_try(last.version) else "it waits for a later release"
        text = f"{last.version} was undone, since {last.reason}; {then}"
        warnings.append(Finding("upgrades", "warning", text, "upgrade_undone"))
    if history.trouble:
        text = f"last night, {history.trouble}; see `journalctl -u laughline-upgrade`"
        warnings.append(Finding("upgrades", "warning", text, "upgrade_blocked"))
    return warnings or [Finding("upgrades", "ok", "it looks for them each night")]


def _is_under_systemd(settings: Settings) -> bool:
    return settings.state_path == SYSTEM_STATE and is_live(Path("/"))
