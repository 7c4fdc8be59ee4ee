"""Seven days of mixed audio and faults through the real listener: `uv run python -m benchmarks.soak`.

The clock and the microphone are simulated, so it runs hundreds of times faster than life. A resident has a
voice print, and each hour a second process syncs to a real broker and collector.
"""

import re
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec
import numpy as np
from tqdm import trange

from laughline.audio import Samples
from laughline.audio.files import read_file
from laughline.clinic.archive import Archive
from laughline.clinic.database import open_clinic
from laughline.data.records import HOUR_S, EventCount
from laughline.data.snapshot import joined
from laughline.listener.snapshot import read_snapshot
from laughline.settings import Settings, with_joined_account
from laughline.sync.link import Account
from laughline.sync.sender import sync_once
from laughline_export.detector.corpus import find_sources
from tests.support.commands import laughline
from tests.support.environment import shared_folder
from tests.support.pilot import Pilot, running_pilot
from tests.support.rig import ROOM_TONE, Rig
from tests.support.sounds import noise
from tests.support.voices import elders

FAULTS = ("unplugged", "zeros", "clipping", "overflow", "starved", "database held", "muted", "clock jump")
_FAULT_S = 120
_WAKING_HOUR = ["laugh", "resident"] + ["speech"] * 12 + ["cough", "other", "other"]
_DEVICE = "home-1"
_ZEROS, _CLIPPING = np.zeros(16_000, np.float32), noise(5, 0).clip(-1, 1)


def inject(rig: Rig, fault: str) -> None:
    microphone = rig.microphone
    microphone.is_plugged, microphone.overflows = fault != "unplugged", fault == "overflow"
    microphone.background = {"zeros": _ZEROS, "clipping": _CLIPPING}.get(fault, ROOM_TONE)
    other = sqlite3.connect(rig.settings.state_path / "laughline.db", isolation_level=None)
    if fault == "database held":
        other.execute("BEGIN EXCLUSIVE")
    elif fault == "muted":
        rig.ask("mute", seconds=_FAULT_S / 2)
    elif fault == "starved":
        rig.sleep(20)
        rig.listener.tick()
    jump_s = 5000 * (fault == "clock jump")
    rig.wall -= jump_s
    rig.run(_FAULT_S)
    rig.wall += jump_s
    other.close()
    microphone.is_plugged, microphone.background = True, ROOM_TONE


def counter(file: str, name: str) -> int:
    return int(re.search(rf"^{name}:\s+(\d+)", Path("/proc/self", file).read_text(), re.MULTILINE)[1])


def decode_sounds(folder: Path) -> None:
    sources = find_sources(shared_folder() / "data/laughs", "test")
    np.savez(folder / "resident", read_file(elders()[0][1]))
    for role in set(_WAKING_HOUR) - {"resident"}:
        np.savez(
            folder / role, *(read_file(source.path) for source in [s for s in sources if s.role == role][:30])
        )


def load_sounds() -> dict[str, list[Samples]]:
    """Decode in a child: holes that decoding leaves in the heap would count as growth once reused."""
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as child:
        child.submit(decode_sounds, Path(folder)).result()
        return {path.stem: list(np.load(path).values()) for path in Path(folder).iterdir()}


def used() -> tuple[int, int]:
    """Return the bytes that this process holds, apart from mapped files, and all that it has written."""
    return counter("status", "RssAnon") * 1024, counter("io", "write_bytes")


def sync(settings: Settings) -> tuple[int, int]:
    sync_once(settings, Account(settings))
    return used()


def live_an_hour(rig: Rig, hour: int, sounds: dict[str, list[Samples]], rng: np.random.Generator) -> None:
    if hour % 24 < 16:
        for role in rng.permutation(_WAKING_HOUR):
            rig.play(sounds[role][rng.integers(len(sounds[role]))])
        inject(rig, FAULTS[hour % len(FAULTS)])
    rig.run((hour + 1) * HOUR_S - rig.steady)


def rows_the_clinic_lacks(pilot: Pilot, settings: Settings) -> str:
    with open_clinic(pilot.settings.clinic_database) as engine:
        received = set(map(msgspec.json.encode, joined(Archive(engine).snapshots(_DEVICE)).rows()))
    rows = set(map(msgspec.json.encode, read_snapshot(settings).rows()))
    return f"{len(rows - received)} of {len(rows)}"


@click.command()
@click.option("--days", default=7)
def main(days: int) -> None:
    rng, sounds = np.random.default_rng(0), load_sounds()
    # Beside the working directory: a /tmp in memory would count no disk writes.
    with (
        TemporaryDirectory(dir=".") as folder,
        running_pilot(Path(folder).resolve()) as pilot,
        ProcessPoolExecutor(1, get_context("spawn")) as sender,
    ):
        state = pilot.add(_DEVICE)
        laughline("voice", "enrol", "Ana", elders()[0][0], "--yes", "--everyday-speech", "--state-dir", state)
        rig = Rig(state, "2026-03-28T12:00", time_zone="Europe/Madrid")
        settings, database = with_joined_account(rig.settings), state / "laughline.db"
        rig.ask("write")
        empty_bytes, usage = database.stat().st_size, [[used(), sender.submit(sync, settings).result()]]
        for hour in trange(24 * days, unit="h", disable=None):
            live_an_hour(rig, hour, sounds, rng)
            rig.ask("write")
            usage.append([used(), sender.submit(sync, settings).result()])
        memory, written = np.transpose(usage)
        lacking, seconds, laughs = rows_the_clinic_lacks(pilot, settings), rig.seconds(), rig.laughs()
        spoken_s = sum(row.seconds for row in rig.stored(EventCount) if row.subject)
        rig.listener.stop()
        seconds.pop("not_running", None)  # before the start, where time from the clock's jumps back was put
        print(f"{days} days, {laughs} laughs, {spoken_s:.0f} s of the resident; seconds by reason: {seconds}")
        print(f"coverage less elapsed time: {sum(seconds.values()) - rig.steady:+.0f} s of {rig.steady:,.0f}")
        print(f"rows that the clinic lacks: {lacking}")
        print(f"store growth: {(database.stat().st_size - empty_bytes) / days * 365 / 1e6:.1f} MB a year")
        for name, held, total in zip(("listener", "sync"), memory, written, strict=True):
            print(f"{name}, memory growth after the first hour: {(held[1:].max() - held[1]) / 2**20:.2f} MiB")
            print(f"{name}, at the end of each day: {np.round((held[24::24] - held[1]) / 2**20, 2)} MiB")
            print(f"{name}, disk writes: {(total[-1] - total[0]) / days / 1e6:.1f} MB a day")


if __name__ == "__main__":
    main()
