"""The clinic's web app and commands, on the database of `patients.py`. PostgreSQL's CPU is left out."""

import time
from itertools import count

from benchmarks.speed.patients import PAGES, clinics, logged_in
from benchmarks.speed.table import CLI, Row
from benchmarks.speed.timing import Services, command
from laughline_clinic.review.overviews import refresh


def web(bench):
    for devices, url, engine in clinics([100, 1000]):
        refresh(engine, time.time())
        size = f"{devices:,} patients"
        with logged_in(url) as (server, fetch):
            for name, path in PAGES.items():
                paths = map(path.format, count())  # each time another patient
                job = Services(server).job(lambda paths=paths: fetch(next(paths)))
                yield Row(name, "web app", size, *bench.least(job))
        yield Row("`clinic flags`", CLI, size, *bench.least(command("clinic", "flags", "--database", url)))
        cohort = command("report", "--database", url, "--cohort-only", "--out", bench.folder / "cohort.html")
        yield Row("`report --cohort-only`", CLI, size, *bench.least(cohort))
        patient = command("report", "--database", url, "--patient", "P1", "--out", bench.folder / "P1.html")
        yield Row("`report --patient`", CLI, size, *bench.least(patient))
        table = command("export", "--database", url, "--table", "visits")
        yield Row("`export --table visits`", CLI, size, *bench.least(table), max_s=3)
