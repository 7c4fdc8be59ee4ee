"""One row of the benchmark, and its line in a Markdown table."""

from typing import NamedTuple

CLI, API = "command line", "Python"
HEADER = (
    "| job | through | input | s | CPU-s | MiB | peer | s | CPU-s | MiB | ratio | target |\n"
    + "|---" * 12
    + "|"
)


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float


class Row(NamedTuple):
    job: str
    through: str
    input: str
    ours: Cost
    theirs: Cost | None = None
    peer: str = ""
    max_ratio: float | None = None
    max_s: float | None = None
    is_parallel: bool = False  # so the clock counts, and not the sum of its processes
    agrees: bool = True  # with the peer, where they must give the same results

    @property
    def ratio(self):
        name = "wall_s" if self.is_parallel else "cpu_s"
        return self.theirs and getattr(self.ours, name) / getattr(self.theirs, name)

    @property
    def is_met(self):
        """None without a target."""
        if not self.agrees:
            return False
        if self.max_s:
            return self.ours.wall_s <= self.max_s
        return self.ratio <= self.max_ratio if self.max_ratio and self.theirs else None


def line(row):
    target = f"{row.max_s} s" if row.max_s else row.max_ratio
    verdict = "" if row.is_met is None else f"{target}: {'met' if row.is_met else 'missed'}"
    verdict = verdict if row.agrees else "the figures differ"
    ratio = f"{row.ratio:.2f}" if row.theirs else ""
    cells = [
        row.job,
        row.through,
        row.input,
        *_cells(row.ours),
        row.peer,
        *_cells(row.theirs),
        ratio,
        verdict,
    ]
    return f"| {' | '.join(cells)} |"


def _cells(cost):
    if cost is None:
        return [""] * 3
    return [*(f"{seconds:.{3 if seconds < 0.1 else 2}f}" for seconds in cost[:2]), f"{cost.peak_mib:.0f}"]
