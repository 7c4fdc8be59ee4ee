"""`laughline demo --screening`: the path from a cohort to scored aggregates, on simulated people."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from laughline.terminal.cards import describe_model
from laughline.terminal.options import PATH
from laughline_export import rehearsal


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
    sources = rehearsal.sample_laughs()
    click.echo(
        f"1. Simulating {rehearsal.PEOPLE} people from the sample's {len(sources)} laughs. The simulated "
        "patients get a breathy, shaky laugh.\n   That is an invented effect, and no model of the disease."
    )
    manifest = rehearsal.simulate_cohort(sources, folder / "simulated-cohort")

    click.echo("\n2. Training on them, as `laughline train laugh` does.\n")
    model = rehearsal.train_on(manifest, folder / "simulated-model")
    click.echo(describe_model(model))

    click.echo("\n3. Installing it in two simulated homes, and replaying new laughs through each listener.\n")
    for name, affected in [("control", False), ("patient", True)]:
        outcome = rehearsal.simulate_home(
            model, sources, folder / f"simulated-{name}-home", affected=affected
        )
        click.echo(f"   Simulated {name}: {outcome}")
