"""The path from a cohort to scored aggregates, on simulated people."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from laughline.analysis.scores import ambient_scores
from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import read_file
from laughline.data.records import MIN_EVENTS, Abstention, DailyStats
from laughline.detect.trim import trim
from laughline.device.listener.replay import replayed
from laughline.device.store.aggregates import save
from laughline.device.store.database import open_store
from laughline.device.store.erasure import erase
from laughline.device.store.tables import select
from laughline.models.install import install
from laughline.models.model import Model
from laughline.pipeline import Pipeline
from laughline.sample import LAUGHS, SAMPLE_FILE
from laughline.screening.screener import verify
from laughline_export.data.extraction import read_cohort
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import read_manifest
from laughline_export.data.readers import COPIES
from laughline_export.data.simulation import SimulatedPerson, write_cohort, write_wav
from laughline_export.screening.plan import TrainingPlan
from laughline_export.screening.train import train_model

PEOPLE = 24
_LAUGHS_EACH = 2
_HOME_LAUGHS = 12
_PLAN = TrainingPlan(
    name="Simulated laugh forest",
    trees=40,
    permutations=19,
    credits=("Derived from the bundled sample's laughs: Scratch 1.4, MIT Media Lab, CC BY-SA 3.0",),
    terms="For rehearsal only.",
)


def sample_laughs() -> list[Samples]:
    sample = read_file(SAMPLE_FILE)
    marked = [sample[round(laugh.start * SAMPLE_RATE) : round(laugh.end * SAMPLE_RATE)] for laugh in LAUGHS]
    return [laugh[trim(laugh)[0]] for laugh in marked]


def simulate_cohort(sources: list[Samples], folder: Path) -> Path:
    """Write a control and a patient from each source in turn, and return their manifest."""
    persons = [SimulatedPerson(sources[n // 2 % len(sources)], n, n % 2 == 1) for n in range(PEOPLE)]
    return write_cohort(folder, [(person, person.affected) for person in persons], laughs=_LAUGHS_EACH)


def train_on(manifest: Path, folder: Path) -> Model:
    cohort = read_cohort(read_manifest(manifest), LaughReader(copies=COPIES["laugh"], prosody=True))
    return train_model(cohort, _PLAN, folder)


def simulate_home(model: Model, sources: list[Samples], home: Path, *, affected: bool) -> str:
    """Install the model in a home, replay a day's laughs there, and return a sentence on their scores."""
    install(model.directory, home, verify)
    erase(home)  # an earlier rehearsal's laughs would be counted again
    recording = home.with_suffix(".wav")
    write_wav(recording, _day_of_laughs(sources, affected))
    return _listen(recording, home, model)


def _day_of_laughs(sources: list[Samples], affected: bool) -> Samples:
    """Return laughs in a voice that the model has not heard."""
    rng = np.random.default_rng(PEOPLE)
    persons = [SimulatedPerson(sources[n % len(sources)], PEOPLE, affected) for n in range(_HOME_LAUGHS)]
    return np.concatenate([person.laugh(rng, quiet_s=1.0) for person in persons])


def _listen(recording: Path, home: Path, model: Model) -> str:
    """Return what the home's store then holds of the day's scores."""
    pipeline = Pipeline(home)
    with open_store(home) as connection:
        save(connection, replayed(pipeline.hear_file(recording), pipeline, datetime.now(UTC).date()))
        scores = next(iter(ambient_scores(select(connection, DailyStats)).values()), None)
        abstained = sum(row.n for row in select(connection, Abstention))
    if scores is None or scores.mean is None or (interval := scores.interval) is None:
        return f"not enough data: fewer than {MIN_EVENTS} laughs were scored"
    side = "over" if scores.mean >= model.card.threshold else "under"
    return (
        f"simulated score {scores.mean:.2f} ({interval[0]:.2f} to {interval[1]:.2f}), {side} the threshold; "
        f"n = {scores.n}, and {abstained} abstained"
    )
