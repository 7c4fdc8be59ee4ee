"""Whether the household lets the device listen between checks. Like a mute, the answer is a file."""

from pathlib import Path

from laughline.host.files import FILE_MODE, make_state_dir, replacing

AMBIENT_FILE = "ambient.json"


def read_ambient(state_dir: Path) -> bool | None:
    """Return None if they have not been asked. An answer that cannot be read counts as a no."""
    try:
        return (state_dir / AMBIENT_FILE).read_bytes().strip() == b"true"
    except FileNotFoundError:
        return None
    except OSError:
        return False


def write_ambient(state_dir: Path, *, is_allowed: bool) -> None:
    make_state_dir(state_dir)
    with replacing(state_dir / AMBIENT_FILE, mode=FILE_MODE) as file:
        file.write(b"true\n" if is_allowed else b"false\n")
