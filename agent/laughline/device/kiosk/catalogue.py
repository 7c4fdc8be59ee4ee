"""The screens' texts: one TOML file for each language."""

import tomllib
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent / "messages"


@cache
def catalogue(language: str) -> dict[str, str]:
    """Return the messages by `section.name`."""
    sections = tomllib.loads((_FOLDER / f"{language}.toml").read_text(encoding="utf-8"))
    return {f"{section}.{name}": text for section, texts in sections.items() for name, text in texts.items()}


LANGUAGES = {path.stem: catalogue(path.stem)["common.language"] for path in sorted(_FOLDER.glob("*.toml"))}
