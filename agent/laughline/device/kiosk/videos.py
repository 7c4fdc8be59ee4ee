"""The funny videos that a site supplies."""

from pathlib import Path

from laughline.host.settings import KioskSettings

_SUFFIXES = {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".ogv"}


def find_videos(settings: KioskSettings) -> list[Path]:
    """Return the site's videos. A folder that is missing, as when a USB stick is out, has none."""
    if not settings.videos:
        return []
    try:
        return sorted(
            path
            for path in Path(settings.videos).expanduser().resolve().iterdir()
            if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.is_file()
        )
    except OSError:
        return []


def subtitles(video: Path) -> Path | None:
    path = video.with_suffix(".vtt")
    return path if path.is_file() else None
