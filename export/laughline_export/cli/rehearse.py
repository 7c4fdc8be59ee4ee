"""`laughline demo --screening`: the path from a cohort to scored aggregates, on simulated people."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click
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
from laughline.terminal.cards import describe_model
from laughline.terminal.options import PATH
from laughline_export.cli.sources import COPIES
from laughline_export.data.extraction import read_cohort
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import read_manifest
from laughline_export.data.simulation import SimulatedPerson, write_cohort, write_wav
from laughline_export.screening.plan import Plan
from laughline_export.screening.train import train_model

_PEOPLE = 24
_LAUGHS_EACH = 2
_HOME_LAUGHS = 12
_PLAN = Plan(
    name="Simulated laugh forest",
    trees=40,
    permutations=19,
    credits=("Derived from the bundled sample's laughs: Scratch 1.4, MIT Media Lab, CC BY-SA 3.0",),
    terms="For rehearsal only.",
)


@click.command()
@click.option("--out", type=PATH, metavar="DIR", help="Keep the simulated cohort, model and homes here.")
def rehearse(out: Path | None) -> None:
    """Rehearse screening on simulated people."""
    with TemporaryDirectory() as scratch:
        _rehearse(out or Path(scratch))
    click.echo("\nAll of this was simulated. To use real people, read docs/train-on-your-cohort.md.")
    if out is not None:
        click.echo(f"The simulated cohort, model and homes are in {out}.")


def _rehearse(folder: Path) -> None:
    sample = read_file(SAMPLE_FILE)
    marked = [sample[round(laugh.start * SAMPLE_RATE) : round(laugh.end * SAMPLE_RATE)] for laugh in LAUGHS]
    sources = [laugh[trim(laugh)[0]] for laugh in marked]
    click.echo(
        f"1. Simulating {_PEOPLE} people from the sample's {len(sources)} laughs. The simulated patients "
        "get a breathy, shaky laugh.\n   That is an invented effect, and no model of the disease."
    )
    persons = [SimulatedPerson(sources[n // 2 % len(sources)], n, n % 2 == 1) for n in range(_PEOPLE)]
    manifest = write_cohort(
        folder / "simulated-cohort", [(p, p.affected) for p in persons], laughs=_LAUGHS_EACH
    )

    click.echo("\n2. Training on them, as `laughline train laugh` does.\n")
    cohort = read_cohort(read_manifest(manifest), LaughReader(copies=COPIES["laugh"]))
    model = train_model(cohort, _PLAN, folder / "simulated-model")
    click.echo(describe_model(model))

    click.echo("\n3. Installing it in two simulated homes, and replaying new laughs through each listener.\n")
    for name, affected in [("control", False), ("patient", True)]:
        home = folder / f"simulated-{name}-home"
        install(model.directory, home, verify)
        erase(home)  # an earlier rehearsal's laughs would be counted again
        write_wav(recording := home.with_suffix(".wav"), _day_of_laughs(sources, affected))
        click.echo(f"   Simulated {name}: {_listen(recording, home, model)}")


def _day_of_laughs(sources: list[Samples], affected: bool) -> Samples:
    """The voice is one that the model has not heard."""
    rng = np.random.default_rng(_PEOPLE)
    persons = [SimulatedPerson(sources[n % len(sources)], _PEOPLE, affected) for n in range(_HOME_LAUGHS)]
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
