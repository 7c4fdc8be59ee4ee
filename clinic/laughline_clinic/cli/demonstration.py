"""Fills a clinic's database with simulated homes and patients."""

from datetime import timedelta

from sqlalchemy import Engine

from laughline.analysis.simulation import DEMONSTRATION, demonstration
from laughline.data.patients import CONTROL, PARKINSONS
from laughline.data.period import today
from laughline_clinic.intake import storing as intake
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.patients import changing
from laughline_clinic.review.overviews import refresh


def fill(engine: Engine, now: float) -> None:
    """A database that has devices already is left as it is."""
    if not Archive(engine).names():
        intake.store(engine, list(demonstration(now).values()), by_file=False, now=now)
        with changing(engine, "the demonstration") as register:
            for i, story in enumerate(DEMONSTRATION):
                diagnosis, first = CONTROL if i % 4 == 3 else PARKINSONS, today() - timedelta(story.days + 1)
                details = {
                    "birth_year": 1944 + 3 * i,
                    "sex": ("female", "male")[i % 2],
                    "diagnosis": diagnosis,
                }
                code = register.enrol(f"SIM-{i + 1:02}", note="A simulated patient.", **details).code
                register.assign(story.name, code, first)
                if diagnosis == PARKINSONS:
                    register.rate(code, first, 18 + 2 * i)
    refresh(engine, now)
