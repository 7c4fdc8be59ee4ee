"""Seven days of mixed audio and faults through the real listener: `uv run python -m benchmarks.soak`.

The clock and the microphone are simulated, so it runs hundreds of times faster than life. A resident has a
voice print, and each hour another process syncs to a real broker and collector.
"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec
import numpy as np
from tqdm import trange

from benchmarks.soak.home import WAKING_HOUR, Home, call, start
from benchmarks.soak.sender import sync
from benchmarks.tables import print_table
from laughline.audio.files import read_file
from laughline.data.snapshot import joined
from laughline.device.listener.snapshot import read_snapshot
from laughline.host.settings import Settings, with_joined_account
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.archive import Archive
from laughline_export.detector.corpus import find_sources
from tests.support.commands import laughline
from tests.support.environment import shared_folder
from tests.support.pilot import Pilot, running_pilot
from tests.support.voices import elders

_DEVICE = "home-1"


def decode_sounds(folder: Path) -> None:
    sources = find_sources(shared_folder() / "data/laughs", "test")
    np.savez(folder / "resident", read_file(elders()[0][1]))
    for role in set(WAKING_HOUR) - {"resident"}:
        np.savez(
            folder / role, *(read_file(source.path) for source in [s for s in sources if s.role == role][:30])
        )


def rows_the_clinic_lacks(pilot: Pilot, settings: Settings) -> str:
    with open_clinic(pilot.settings.clinic_database) as engine:
        received = set(map(msgspec.json.encode, joined(Archive(engine).snapshots(_DEVICE)).rows()))
    rows = set(map(msgspec.json.encode, read_snapshot(settings).rows()))
    return f"{len(rows - received)} of {len(rows)}"


@click.command()
@click.option("--days", default=7)
def main(days: int) -> None:
    # Beside the working directory: a /tmp in memory would count no disk writes.
    with (
        TemporaryDirectory(dir=".") as folder,
        TemporaryDirectory() as sounds,
        running_pilot(Path(folder).resolve()) as pilot,
        ProcessPoolExecutor(1, get_context("spawn")) as listener,
        ProcessPoolExecutor(1, get_context("spawn")) as sender,
    ):

        def at_home(method, *arguments):
            return listener.submit(call, method, *arguments).result()

        decode_sounds(Path(sounds))
        state = pilot.add(_DEVICE)
        laughline("voice", "enrol", "Ana", elders()[0][0], "--yes", "--everyday-speech", "--state-dir", state)
        listener.submit(start, state, Path(sounds)).result()
        settings, database = with_joined_account(at_home(Home.settings)), state / "laughline.db"
        usage = [[at_home(Home.write), sender.submit(sync, settings).result()]]
        empty_bytes = database.stat().st_size
        for hour in trange(24 * days, unit="h", disable=None):
            at_home(Home.live, hour)
            usage.append([at_home(Home.write), sender.submit(sync, settings).result()])
        memory, written = np.transpose(usage)
        rows = [("rows that did not reach the clinic", rows_the_clinic_lacks(pilot, settings))]
        rows += at_home(Home.stop)
        growth_mb = (database.stat().st_size - empty_bytes) / days * 365 / 1e6
        rows.append(("growth of the stored data", f"{growth_mb:.1f} MB a year"))
        for name, held, total in zip(("listener", "sync"), memory / 2**20, written / 1e6, strict=True):
            growth = held[1:] - held[1]
            # Garbage waits for the collector, so a leak shows in each day's least, and not in any one hour.
            least = growth.reshape(days, 24).min(axis=1)
            rows.append((f"{name}: most memory above the first hour's", f"{growth.max():.1f} MiB"))
            rows.append((f"{name}: the same, at each day's least", ", ".join(f"{mib:.1f}" for mib in least)))
            rows.append((f"{name}: writes to the disk", f"{(total[-1] - total[0]) / days:.0f} MB a day"))
        print_table([f"in {days} days", "result"], rows)


if __name__ == "__main__":
    main()
