"""Text in a spreadsheet's cells."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=1024)  # a column repeats a few words many times
def key(text: str) -> str:
    """Return a name without its case, spacing and punctuation: `Subject #` and `subject` are one."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r") else cell
