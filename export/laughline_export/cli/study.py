"""`laughline study`."""

import click


@click.group()
def study() -> None:
    """Run a paper's experiments, and write report.html and results.json."""
