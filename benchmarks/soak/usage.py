"""What this process has used."""

import re
from pathlib import Path


def used() -> tuple[int, int]:
    """Return the bytes that this process holds, apart from mapped files, and all that it has written."""
    return _counter("status", "RssAnon") * 1024, _counter("io", "write_bytes")


def _counter(file: str, name: str) -> int:
    return int(re.search(rf"^{name}:\s+(\d+)", Path("/proc/self", file).read_text(), re.MULTILINE)[1])
