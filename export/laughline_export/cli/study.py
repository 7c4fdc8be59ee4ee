"""`laughline study`."""

import click

from laughline_export.cli.laugh import study_laugh


@click.group()
def study() -> None:
    """Run a paper's experiments, and write report.html and results.json."""


study.add_command(study_laugh)
