"""The commands that read a device's store."""

from benchmarks.speed.table import CLI, Row
from benchmarks.speed.timing import command, process
from tests.support.homes import live_home, save
from tests.support.pilot import running_pilot

# It draws the seven charts of the room, and has no calendar, checks, scores or change detection.
PEER = """
import sqlite3, sys, pandas, matplotlib.figure
store = sqlite3.connect(sys.argv[1] + "/laughline.db")
hours = pandas.read_sql("SELECT * FROM hours WHERE reason = 'listening'", store)
sums = hours.groupby(pandas.to_datetime(hours.hour, unit="s").dt.date)[["laughs", "seconds"]].sum()
table = pandas.read_sql("SELECT * FROM days", store, parse_dates="day").pivot(
    index="day", columns="measure", values="mean")
for series in [sums.laughs / sums.seconds, *(table[name] for name in table)]:
    figure = matplotlib.figure.Figure()
    figure.subplots().plot(series, ".")
    figure.savefig(sys.argv[1] + "/peer.svg")
"""


def homes(bench):
    for size, days in [("6 months", 182), ("5 years", 1826)]:
        state = bench.folder / f"home-{days}"
        yield size, state if state.exists() else save(state, snapshot=live_home(days))


def status(bench):
    for size, state in homes(bench):
        names = ("status", "mute", "unmute")
        *ours, bare = bench.least(
            *(command(name, "--state-dir", state) for name in names), process("-c", "import click")
        )
        for name, cost in zip(names[:2], ours, strict=False):
            yield Row(f"`{name}`", CLI, size, cost, bare, "`import click`", 3)


def report(bench):
    for size, state in homes(bench):
        page = command("report", "--state-dir", state, "--out", state / "page.html")
        yield Row(
            "`report`",
            CLI,
            size,
            *bench.least(page, process("-c", PEER, state)),
            "pandas, matplotlib",
            max_s=1,
        )


def export(bench):
    for size, state in homes(bench):
        for name in ("csv", "jsonl", "fhir"):
            job = command("export", "--state-dir", state, "--format", name)
            yield Row(f"`export --format {name}`", CLI, size, *bench.least(job))
        backup = bench.folder / "backup.zip"
        yield Row(
            "`backup`", CLI, size, *bench.least(command("backup", "--state-dir", state, "--out", backup))
        )
        restore = command("restore", backup, "--yes", "--state-dir", bench.folder / f"restored {size}")
        yield Row("`restore`", CLI, size, *bench.least(restore))


def sync(bench):
    """Time an hourly sync, with all that is stored already sent, to a real broker and collector."""
    with running_pilot(bench.folder / "pilot") as pilot:
        jobs = []
        for days in (1826, 30):
            state = save(pilot.add(name := f"home-{days}"), snapshot=live_home(days))
            pilot.sync(name)
            jobs.append(command("sync", "--once", "--state-dir", state))
        yield Row("`sync --once`", CLI, "5 years", *bench.least(*jobs), "1 month stored", 1.1)
