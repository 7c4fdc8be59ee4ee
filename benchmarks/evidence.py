"""Fills the tables of docs/evidence.md, so that no figure is copied by hand.

    python -m benchmarks.evidence [NAME...]

A line of the page that ends "`python -m benchmarks.NAME ...` gives:" is followed by that command's tables.
Names, such as `change` or 'speed web', choose the commands that start so. Together they take over an hour.
"""

import re
import shlex
import subprocess
import sys

from benchmarks.tables import MISSED
from tests.support.environment import ROOT

PAGE = ROOT / "docs/evidence.md"
_BLOCK = re.compile(r"(?P<lead>`python -m (?P<command>benchmarks\.[^`]+)` gives:\n)(?:\|.*\n|\n)*")


def commands(page):
    return [block["command"] for block in _BLOCK.finditer(page)]


def with_tables(page, command, tables):
    if others := [line for line in tables.splitlines() if line and not line.startswith("|")]:
        raise ValueError(f"{command} printed something that is no table: {others[0]}")

    def filled(block):
        return f"{block['lead']}\n{tables.strip()}\n\n" if block["command"] == command else block[0]

    return _BLOCK.sub(filled, page).rstrip() + "\n"


def main(names):
    for command in commands(PAGE.read_text()):
        if names and not any(f"{command} ".startswith(f"benchmarks.{name} ") for name in names):
            continue
        print(command, flush=True)
        line = [sys.executable, "-m", *shlex.split(command)]
        result = subprocess.run(line, cwd=ROOT, stdout=subprocess.PIPE, text=True)
        if result.returncode not in (0, MISSED):
            sys.exit(f"{command} failed, so its tables stay as they were")
        PAGE.write_text(with_tables(PAGE.read_text(), command, result.stdout))


if __name__ == "__main__":
    main(sys.argv[1:])
