"""The night's run: the system's updates, then the clinic's release."""

from laughline.data.errors import LaughlineError
from laughline.device.system.upgrades import release, security
from laughline.device.system.upgrades.history import (
    FINISH,
    FOLDER,
    is_unfinished,
    read_history,
    write_history,
)
from laughline.host import services
from laughline.host.files import locked
from laughline.host.logs import log

_STEPS = {
    "the system's updates were not installed": security.take_system_updates,
    "no release could be taken from the clinic": release.try_offered_release,
}


def upgrade() -> None:
    FOLDER.mkdir(exist_ok=True)
    troubles = []
    with locked(FOLDER):
        if not is_unfinished():
            for trouble, step in _STEPS.items():
                try:
                    step()
                except (LaughlineError, OSError) as error:
                    log.warning("%s: %s", trouble, error)
                    troubles.append(trouble)
            history = read_history()
            history.trouble = ", and ".join(troubles)
            write_history(history)
    if is_unfinished():
        services.run("systemctl", "start", FINISH)
    security.reboot_if_required()
    if troubles:
        raise LaughlineError(history.trouble)
