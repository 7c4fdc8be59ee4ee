"""The files that set up other parts of the system for a device: udev, polkit, journald and WirePlumber."""

from pathlib import Path

from laughline.host.services import is_live, run, templates, under, write_public

_JOURNAL = Path("/etc/systemd/journald.conf.d/90-laughline-journal.conf")
_DROP_INS = (
    _JOURNAL,
    Path("/etc/udev/rules.d/90-laughline-stick.rules"),
    Path("/etc/polkit-1/rules.d/50-laughline-network.rules"),
    Path("/etc/wireplumber/wireplumber.conf.d/90-laughline-microphone.conf"),
    Path("/etc/wireplumber/main.lua.d/60-laughline-microphone.lua"),
)


def write_drop_ins(root: Path) -> None:
    """Write them all. udev and polkit notice at once, and a desktop at its next login."""
    is_journal_new = not under(root, _JOURNAL).exists()
    for path in _DROP_INS:
        write_public(under(root, path), (templates() / path.name).read_text())
    if is_journal_new and is_live(root):
        run("systemctl", "restart", "systemd-journald")
        run("journalctl", "--flush")


def remove_drop_ins(root: Path) -> None:
    for path in _DROP_INS:
        under(root, path).unlink(missing_ok=True)
