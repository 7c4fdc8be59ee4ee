"""What the two commands that can rebuild a network share."""

import os
from pathlib import Path

import click

effort_option = click.option(
    "--effort",
    type=click.FloatRange(0, 10, min_open=True),
    default=1.0,
    help="Scales the training of a network that is rebuilt; the shipped ones took 1.",
)


def default_data() -> Path:
    return Path(os.environ.get("LAUGHLINE_SHARED", "../shared")) / "data"
