"""The codes that a clinic issues: six digits, of which the last is a Damm check digit.

It catches every wrong digit and every swap of two neighbours. A digit that is dropped or doubled changes
the length.
"""

import secrets
from functools import reduce

CODE_LENGTH = 6
_DAMM = (
    "0317598642", "7092154863", "4206871359", "1750983426", "6123045978",
    "3674209581", "5869720134", "8945362017", "9438617205", "2581436790",
)  # fmt: skip


def new_code() -> str:
    """Return a random code with no leading zero, which a spreadsheet would drop."""
    first = 10 ** (CODE_LENGTH - 2)
    digits = str(first + secrets.randbelow(9 * first))
    return digits + _check_digit(digits)


def is_issued(code: str) -> bool:
    return len(code) == CODE_LENGTH and code.isascii() and code.isdigit() and _check_digit(code) == "0"


def _check_digit(digits: str) -> str:
    return reduce(lambda interim, digit: _DAMM[int(interim)][int(digit)], digits, "0")
