"""Fills a clinic's database with simulated homes and patients."""

from datetime import timedelta

from sqlalchemy import Engine

from laughline.analysis.simulation import DEMONSTRATION, demonstration
from laughline.data.patients import CONTROL, PARKINSONS
from laughline.data.period import today
from laughline.data.snapshot import owner
from laughline_clinic.intake import storing
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.assigning import assign
from laughline_clinic.register.changes import changing
from laughline_clinic.register.linking import link
from laughline_clinic.register.patients import enrol, rate
from laughline_clinic.register.treatments import record_treatment
from laughline_clinic.review.overviews import refresh


def fill(engine: Engine, now: float) -> None:
    """Add the simulated cohort, unless the database has devices already."""
    if not Archive(engine).names():
        homes = demonstration(now)
        storing.store(engine, list(homes.values()), by_file=False, now=now)
        with changing(engine, "the demonstration") as register:
            for i, story in enumerate(DEMONSTRATION):
                diagnosis, first = CONTROL if i % 4 == 3 else PARKINSONS, today() - timedelta(story.days + 1)
                details = {
                    "birth_year": 1944 + 3 * i,
                    "sex": ("female", "male")[i % 2],
                    "diagnosis": diagnosis,
                }
                code = enrol(register, f"SIM-{i + 1:02}", note="A simulated patient.", **details).code
                assign(register, story.name, code, first)
                for pseudonym in {who for row in homes[story.name].rows() if (who := owner(row))}:
                    link(register, story.name, pseudonym, code)
                for rating in story.ratings(today()):
                    rate(register, code, rating)
                for treatment in story.treatments(today()):
                    record_treatment(register, code, treatment)
    refresh(engine, now)
