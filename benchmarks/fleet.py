"""A clinic at scale: the cohort page, and a day's messages, with a year of data in PostgreSQL.

    python -m benchmarks.fleet [--devices 100 1000] [--days 365] [--with-reports | --only-messages]

Ten simulated homes go in through the collector's code, and are then copied in SQL. A day is 24 messages from
each device, sent through Mosquitto over TLS to `laughline collect`, and timed until the last receipt.
The next day's are handed straight to the collector's code, as the peer's are to PostgreSQL, which has its
default settings. CPU time is that of the servers and of whatever writes to PostgreSQL. The peers are
PostgreSQL's own sum of every hour by device and day, and an insert and commit of each message as it is.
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

from laughline.data.messages import DATA_TOPIC, RECEIPT_TOPIC, Receipt
from laughline.data.snapshot import DeviceSnapshot
from laughline.host.settings import load_settings
from laughline.link.transport import Account, Link
from laughline_clinic.db import schema
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake import storing
from laughline_clinic.intake.collector import take_messages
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
def timed(label, *, own=False):
    """With `own`, this process does part of the work, and its CPU time counts."""
    started, used = time.perf_counter(), cpu_seconds() + own * time.process_time()
    yield
    used = cpu_seconds() + own * time.process_time() - used
    print(f"  {label:44} {time.perf_counter() - started:6.1f} s {used:6.1f} CPU-s", flush=True)


def day_of_messages(homes, devices, start):
    waves = []
    for at in range(start, start + DAY, HOUR):
        parts = [between(snapshot, at, at + HOUR) for snapshot in homes]
        waves.append([message_of(i, parts[i % HOMES]) for i in range(devices)])
    return waves


def message_of(device, part):
    own = {"name": f"home-{device}", **({"store": f"store-{device}"} if device >= HOMES else {})}
    return own["name"], msgspec.json.encode(replace(part, heartbeat=replace(part.heartbeat, **own)))


def deliver(waves, broker, url):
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
            timed(f"a day's {24 * len(waves[0]):,} messages, by the broker"),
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


def time_cohort(url, out, *, with_reports):
    command = [*LAUGHLINE, "report", "--database", url, "--out", out]
    with timed("the cohort page, with every flag out of date"):
        subprocess.run([*command, "--cohort-only"], check=True, stdout=subprocess.DEVNULL)
    with timed("the cohort page"):
        subprocess.run([*command, "--cohort-only"], check=True, stdout=subprocess.DEVNULL)
    with psycopg.connect(url) as connection, timed("  peer: hours summed by day in SQL"):
        connection.execute(
            "SELECT sum(seconds), sum(laughs) FROM hours GROUP BY store, hour / 86400"
        ).fetchall()
    if with_reports:
        with timed("the cohort page and every device's report"):
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--devices", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--with-reports", action="store_true", help="also time every device's own report")
    parser.add_argument("--days", type=int, default=365, help="of data that each device has already sent")
    parser.add_argument("--only-messages", action="store_true", help="leave the cohort page out")
    options, end = parser.parse_args(), int(time.time()) // HOUR * HOUR - HOUR
    start, held = end - 2 * len(options.devices) * DAY, HOMES
    days = options.days + 2 * len(options.devices)
    homes = [home(days, now=end + 600, seed=i, name=f"home-{i}", time_zone="UTC") for i in range(HOMES)]
    with servers.postgresql() as new_database, servers.broker(["collector", "load"], LOAD_RULES) as broker:
        with open_clinic(url := new_database()) as engine:
            for snapshot in homes:
                storing.store(engine, [between(snapshot, start - 366 * DAY, start)], by_file=False, now=end)
        for devices in sorted(options.devices):
            copy_homes(url, held, devices)
            print(f"{devices:,} devices", flush=True)
            deliver(day_of_messages(homes, devices, start), broker, url)
            waves = day_of_messages(homes, devices, start + DAY)
            held, start = devices, start + 2 * DAY
            with open_clinic(url) as engine, timed("the next day's, stored with no broker", own=True):
                for wave in waves:
                    if any(receipt.refused for receipt in take_messages(engine, wave, now=end + HOUR)):
                        raise SystemExit("not every message was stored")
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("CREATE TABLE IF NOT EXISTS peer (sender text, payload bytea)")
                with timed("  peer: each inserted as it is", own=True):
                    for message in (message for wave in waves for message in wave):
                        connection.execute("INSERT INTO peer VALUES (%s, %s)", message)
            if not options.only_messages:
                time_cohort(url, broker.folder / "cohort.html", with_reports=options.with_reports)


if __name__ == "__main__":
    main()
