"""A clinic with a year of data in PostgreSQL. Every device has a patient, and three in ten have a flag."""

import time
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import select

from benchmarks.fleet import HOMES, copy_homes
from benchmarks.speed.pages import serving
from laughline.data.period import today
from laughline_clinic.db.connection import open_clinic, writing
from laughline_clinic.db.schema import checks, stores
from laughline_clinic.intake import storing
from laughline_clinic.register.assigning import assign
from laughline_clinic.register.changes import changing
from laughline_clinic.register.linking import link
from laughline_clinic.register.patients import enrol
from laughline_clinic.web import users
from tests.support import servers
from tests.support.homes import live_home

PASSWORD = "only for this benchmark"
PAGES = {
    "the queue": "/",
    "a patient's page": "/patient?code=P{}",
    "the register": "/patients",
    "the devices": "/devices",
}
STORIES = [{"shifts": {"laughs_per_hour": (60, 0.5)}}, {"silent_days": 4}, {"outages": ((3, 0, "muted"),)}]


@contextmanager
def logged_in(url):
    """Yield what `serving` does, for the web app on this database."""
    with serving("clinic", "serve", "--database", url) as (server, fetch):
        token = fetch("/login").split('name="csrf_token" value="')[1].split('"')[0]
        fetch("/login", {"name": "nurse", "password": PASSWORD, "csrf_token": token})
        if "P1" not in fetch("/patients"):
            raise SystemExit("the web app did not list the patients")
        yield server, fetch


def clinics(sizes):
    """Yield the number of devices, the address and the engine of one database as it grows to each size."""
    held = HOMES
    with servers.postgresql() as new_database, open_clinic(url := new_database()) as engine:
        for i, story in enumerate(STORIES + [{}] * (HOMES - len(STORIES))):
            home = live_home(365, seed=i, name=f"home-{i}", **story)
            storing.store(engine, [home], by_file=False, now=time.time())
        with writing(engine) as connection:
            users.add_user(connection, "benchmark", "nurse", PASSWORD, users.CLINICIAN)
        for devices in sorted(sizes):
            copy_homes(url, held, devices)
            held, people = (
                devices,
                select(checks.c.pseudonym).join(stores, stores.c.id == checks.c.store).distinct(),
            )
            with changing(engine, "benchmark") as register:
                for i in range(devices):
                    assign(
                        register, f"home-{i}", code := enrol(register, f"P{i}").code, today() - timedelta(400)
                    )
                    for pseudonym in register.connection.scalars(
                        people.where(stores.c.device == f"home-{i}")
                    ).all():
                        link(register, f"home-{i}", pseudonym, code)
            yield devices, url, engine
