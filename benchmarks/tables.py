"""How every benchmark reports: Markdown tables on standard output, and an exit status."""

import sys

MISSED = 3  # Python exits with 1 on an exception, and with 2 on a wrong option


def print_table(headings, rows):
    """Print each row as it comes, since some take minutes."""
    print(_line(headings))
    print("|---" * len(headings) + "|")
    for row in rows:
        print(_line(row), flush=True)
    print(flush=True)


def auc_text(figures):
    return "{:.2f} ({:.2f}–{:.2f})".format(figures["auc"], *figures["auc_interval"])


def finish(is_met):
    sys.exit(0 if is_met else MISSED)


def _line(cells):
    return f"| {' | '.join(map(str, cells))} |"
