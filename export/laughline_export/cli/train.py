"""`laughline train`."""

import click

from laughline_export.cli.combined import train_combined
from laughline_export.cli.detector import train_detector
from laughline_export.cli.laugh import train_laugh
from laughline_export.cli.vowel import train_vowel


@click.group()
def train() -> None:
    """Train, evaluate and export one model."""


train.add_command(train_laugh)
train.add_command(train_vowel)
train.add_command(train_combined)
train.add_command(train_detector)
