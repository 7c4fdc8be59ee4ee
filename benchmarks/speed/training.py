"""Training, validation and the studies: once each, in one process."""

from benchmarks.training import rows


def training(bench):
    return rows(bench.folder, bench.against)
