"""`laughline train`."""

import click

from laughline_export.cli.laugh import train_laugh


@click.group()
def train() -> None:
    """Train, evaluate and export one model."""


train.add_command(train_laugh)
