"""One row of the benchmark, and its line in a Markdown table."""

from typing import NamedTuple

CLI, API = "command line", "Python"
HEADER = "| job | input | s | CPU-s | MiB | peer | ratio |\n" + "|---" * 7 + "|"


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
    job = f"{row.job}, in Python" if row.through == API else row.job
    times = [f"{seconds:.{3 if seconds < 0.1 else 2}f}" for seconds in row.ours[:2]]
    ratio = f"{row.ratio:.2f}" if row.theirs else ""
    if row.is_parallel:
        ratio = f"{row.ours.cpu_s / row.theirs.cpu_s:.2f} ({ratio})"
    return f"| {' | '.join([job, row.input, *times, f'{row.ours.peak_mib:.0f}', row.peer, ratio])} |"
