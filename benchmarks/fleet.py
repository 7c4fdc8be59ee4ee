"""A day's messages at a clinic, and its flags, with a year of data in PostgreSQL.

    python -m benchmarks.fleet [--devices 1000]

Ten simulated homes go in through the collector's code, and are then copied in SQL. A day is 24 messages from
each device, sent through Mosquitto over TLS to `laughline collect`, and timed until the last receipt.
The next day's are handed straight to the collector's code, as the peer's are to PostgreSQL, which has its
default settings. CPU time is that of the servers and of whatever writes to PostgreSQL.
"""

import argparse
import os
import resource
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import msgspec
import psycopg
from msgspec.structs import replace

from benchmarks.tables import print_table
from laughline.data.messages import DATA_TOPIC, RECEIPT_TOPIC, Receipt
from laughline.data.snapshot import DeviceSnapshot
from laughline.host.settings import load_settings
from laughline.link.transport import Account, Link
from laughline_clinic.db import schema
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake import storing
from laughline_clinic.intake.collector import take_messages
from laughline_clinic.review.overviews import refresh
from tests.support import servers
from tests.support.commands import LAUGHLINE, wait_for
from tests.support.homes import home

HOMES, HOUR, DAY = 10, 3600, 86_400
# One login stands in for every device, so that the broker's password checks are not what is timed.
LOAD_RULES = "\nuser load\ntopic write laughline/data/+\ntopic read laughline/receipt/+\n"


def between(snapshot, start, end):
    """Return what a device has to send at `end`, having last sent at `start`."""
    finished = {time.strftime("%F", time.gmtime(at - DAY)) for at in range(start + HOUR, end + 1, HOUR)}
    finished -= {time.strftime("%F", time.gmtime(start - DAY))}
    begun = [replace(row, seconds=600.0, laughs=0) for row in snapshot.hours if row.hour == end]
    return DeviceSnapshot(
        heartbeat=replace(snapshot.heartbeat, at=end + 600),
        hours=[row for row in snapshot.hours if start <= row.hour < end] + begun,
        days=[row for row in snapshot.days if str(row.day) in finished],
        checks=[row for row in snapshot.checks if start <= row.at < end],
    )


def copy_homes(url, first, last):
    with psycopg.connect(url, autocommit=True) as connection:
        copies = f"generate_series({first + 1}, {last}) copy"
        connection.execute(
            f"INSERT INTO stores SELECT copy, 'home-' || copy - 1, 'store-' || copy - 1, by_file, "
            "heartbeat::jsonb || "
            "jsonb_build_object('name', 'home-' || copy - 1, 'store', 'store-' || copy - 1), "
            "confirmed, 'home-' || copy - 1, 'home-' || copy - 1, first_contact, began_at "
            f"FROM {copies} JOIN stores ON id = mod(copy - 1, {HOMES}) + 1"
        )
        connection.execute(f"INSERT INTO stays SELECT copy, 0, '', NULL, '' FROM {copies}")
        for table in schema.DEVICE_TABLES.values():
            columns = ", ".join(f'"{column.name}"' for column in table.c if column.name != "store")
            for copy in range(first + 1, last + 1):
                source = f"{table.name} WHERE store = {(copy - 1) % HOMES + 1}"
                connection.execute(f"INSERT INTO {table.name} SELECT {copy}, {columns} FROM {source}")
        connection.execute("VACUUM ANALYZE")
        connection.execute("CHECKPOINT")


def cpu_seconds():
    """Return the CPU time of this process's descendants, living and dead."""
    ticks, pids = 0, Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    while pids:
        pid = pids.pop()
        try:
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
            pids += Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        except OSError:
            continue  # it has just ended, and its parent has its time
    return ticks / os.sysconf("SC_CLK_TCK") + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@contextmanager
def timed(rows, label, *, own=False):
    """Add a row of the time taken. With `own`, this process works too, so its CPU time counts."""
    started, used = time.perf_counter(), cpu_seconds() + own * time.process_time()
    yield
    used = cpu_seconds() + own * time.process_time() - used
    rows.append((label, f"{time.perf_counter() - started:.1f}", f"{used:.1f}"))


def day_of_messages(homes, devices, start):
    waves = []
    for at in range(start, start + DAY, HOUR):
        parts = [between(snapshot, at, at + HOUR) for snapshot in homes]
        waves.append([message_of(i, parts[i % HOMES]) for i in range(devices)])
    return waves


def message_of(device, part):
    own = {"name": f"home-{device}", **({"store": f"store-{device}"} if device >= HOMES else {})}
    return own["name"], msgspec.json.encode(replace(part, heartbeat=replace(part.heartbeat, **own)))


def deliver(waves, broker, url, rows):
    settings, log = broker.settings("collector", broker.folder / "clinic"), broker.folder / "collector.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            [*LAUGHLINE, "collect", "--settings", settings, "--database", url], stderr=file
        )
    account = Account(load_settings(broker.settings("load", broker.folder / "sender")))
    try:
        wait_for(lambda: "collecting from" in log.read_text(), 120)
        with (
            Link.open(account, f"{RECEIPT_TOPIC}+", is_busy=True) as link,
            timed(rows, "through the broker, until the last receipt"),
        ):
            link._client._max_inflight_messages = 0  # real devices do not wait for one another
            for wave in waves:
                for name, payload in wave:
                    link.publish(DATA_TOPIC + name, payload)
                waiting = len(wave)
                while waiting:
                    receipts = [msgspec.json.decode(each.payload, type=Receipt) for each in link.receive(120)]
                    if not receipts or any(receipt.refused for receipt in receipts):
                        raise SystemExit(f"not every message was stored:\n{log.read_text()}")
                    waiting -= len(receipts)
    finally:
        process.terminate()
        process.wait()


def time_peers(waves, url, rows):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE TABLE peer (sender text, payload bytea)")
        with timed(rows, "peer: each message inserted as it is", own=True):
            for message in (message for wave in waves for message in wave):
                connection.execute("INSERT INTO peer VALUES (%s, %s)", message)
        with timed(rows, "peer: each device's hours summed by day in SQL", own=True):
            query = "SELECT sum(seconds), sum(laughs) FROM hours GROUP BY store, hour / 86400"
            connection.execute(query).fetchall()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--devices", type=int, default=1000)
    devices, end = parser.parse_args().devices, int(time.time()) // HOUR * HOUR - HOUR
    start, rows = end - 2 * DAY, []
    homes = [home(367, now=end + 600, seed=i, name=f"home-{i}", time_zone="UTC") for i in range(HOMES)]
    with (
        servers.postgresql() as new_database,
        servers.broker(["collector", "load"], LOAD_RULES) as broker,
        open_clinic(url := new_database()) as engine,
    ):
        for snapshot in homes:
            storing.store(engine, [between(snapshot, start - 366 * DAY, start)], by_file=False, now=end)
        copy_homes(url, HOMES, devices)
        deliver(day_of_messages(homes, devices, start), broker, url, rows)
        waves = day_of_messages(homes, devices, start + DAY)
        with timed(rows, "handed straight to the collector", own=True):
            for wave in waves:
                if any(receipt.refused for receipt in take_messages(engine, wave, now=end + HOUR)):
                    raise SystemExit("not every message was stored")
        with timed(rows, "every device's flags, as once a day", own=True):
            refresh(engine, time.time() + DAY)
        time_peers(waves, url, rows)
    print_table([f"a day's {24 * devices:,} messages from {devices:,} devices", "s", "CPU-s"], rows)


if __name__ == "__main__":
    main()
