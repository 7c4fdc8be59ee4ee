"""What `doctor` can find wrong. A heartbeat carries only the codes, which name nobody."""

from typing import Literal, NamedTuple

Result = Literal["ok", "warning", "failed", "skipped"]


class Finding(NamedTuple):
    """One line of `doctor`."""

    check: str
    result: Result
    text: str  # it may hold a path, and a path a name, so it stays on the device
    fault: str = ""  # its code below, if this check is one that a heartbeat carries


class Fault(NamedTuple):
    cause: str
    remedy: str  # for a technician who is at the clinic, and can telephone the home


_RESTART = "Have the device switched off and on again."
_NEW_CARD = "Its memory card may be failing. Back the device up, and replace the card."

FAULTS = {
    "not_running": Fault("The listener is not running.", _RESTART),
    "no_answer": Fault("The listener does not answer.", _RESTART),
    "not_enabled": Fault(
        "The listener will not start after a restart.",
        "On the device, run `sudo systemctl enable laughline`.",
    ),
    "no_memory_cap": Fault(
        "The system cannot limit the listener's memory.",
        "On the device, add `cgroup_enable=memory` to /boot/firmware/cmdline.txt, and restart it.",
    ),
    "microphone_missing": Fault(
        "The microphone is unplugged, or cannot be opened.",
        "Have it plugged in again, in the same socket. If that fails, have the device restarted.",
    ),
    "microphone_stalled": Fault(
        "The microphone has stopped delivering sound.", "Have it unplugged, and plugged in again."
    ),
    "microphone_silent": Fault("The microphone gives only silence.", "Have its own switch checked."),
    "microphone_faint": Fault("The microphone is too faint.", "Raise its gain, by its dial or `alsamixer`."),
    "microphone_clipped": Fault(
        "The microphone is overloaded.", "Have it moved away from loud sounds, or lower its gain."
    ),
    "microphone_processed": Fault(
        "The microphone has automatic gain, noise suppression or a noise gate, which changes the measures.",
        "Turn that off at the next visit. `sudo laughline doctor` says how.",
    ),
    "too_noisy": Fault(
        "The room is too loud to hear a laugh.", "Have the microphone moved away from fans and loudspeakers."
    ),
    "model_refused": Fault(
        "An installed model was refused.", "Roll out a sound model, or roll that one back."
    ),
    "clock_unset": Fault(
        "The clock is not synchronised.", "Have the home's router let time requests out (NTP, UDP port 123)."
    ),
    "disk_full": Fault("The disk is nearly full.", "Free some space on the device, or fit a larger card."),
    "disk_unwritable": Fault("The disk does not take writes.", _NEW_CARD),
    "data_exposed": Fault(
        "Every account on the device can read its data.",
        "On the device, run `sudo chmod o-rwx /var/lib/laughline`.",
    ),
    "database_damaged": Fault("A damaged database was set aside.", _NEW_CARD),
    "wifi_unavailable": Fault(
        "The device cannot take a new Wi-Fi network.",
        "Unless it is to stay on a cable, run `sudo laughline doctor` on it at the next visit.",
    ),
    "upgrade_undone": Fault(
        "The device tried a new release, and returned to the one before.",
        "If it is still behind after three nights, offer that release to no other device, "
        "and wait for a later one.",
    ),
    "upgrade_blocked": Fault(
        "The device could not fetch a release or the system's updates last night.",
        "See that a release is offered, and that the port after the broker's is open. "
        "The device needs 1.5 GB free.",
    ),
}


def describe_fault(code: str) -> Fault:
    """Put a code into words. A device may be newer than its clinic."""
    return FAULTS.get(code) or Fault(
        f"The device reports {code}.", "Upgrade the clinic to learn what it means."
    )
