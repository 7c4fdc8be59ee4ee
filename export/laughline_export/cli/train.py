"""`laughline train`."""

import click


@click.group()
def train() -> None:
    """Train, evaluate and export one model."""
