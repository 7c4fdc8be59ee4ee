"""What the listener knows to be wrong, as the codes of data/faults.py. Nothing here opens the microphone."""

from laughline.device.listener import health
from laughline.device.listener.listener import Listener
from laughline.device.listener.processing import processing

_SIGNAL_FAULTS = {
    health.SILENT: "microphone_silent",
    health.STUCK: "microphone_stalled",
    health.FAINT: "microphone_faint",
    health.CLIPPED: "microphone_clipped",
    health.NOISY: "too_noisy",
}


def listener_faults(listener: Listener) -> list[str]:
    faults = ["model_refused"] if listener.pipeline.faults else []
    # A mute that could not be saved has no code of its own, which would tell that someone had asked for one.
    if listener.writer.fault or not listener.mute.is_saved:
        faults.append("disk_unwritable")
    return faults + _microphone_faults(listener)


def _microphone_faults(listener: Listener) -> list[str]:
    """Return none while the microphone is closed, whatever was known of it before."""
    condition, microphone = listener.condition, listener.microphone
    if condition in _SIGNAL_FAULTS:
        return [_SIGNAL_FAULTS[condition]]
    if condition.reason == "microphone_dead":
        return ["microphone_stalled" if microphone.is_open else "microphone_missing"]
    if condition != health.LISTENING:
        return []
    is_processed = processing(microphone.name, microphone.address, is_gated=listener.health.gate.is_gated)
    return ["microphone_processed"] if is_processed else []
