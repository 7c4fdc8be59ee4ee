"""`laughline study`."""

import click

from laughline_export.cli.combined import study_combined
from laughline_export.cli.laugh import study_laugh
from laughline_export.cli.updrs import study_updrs
from laughline_export.cli.vowel import study_score_table, study_vowel


@click.group()
def study() -> None:
    """Run a paper's experiments, and write report.html and results.json."""


study.add_command(study_laugh)
study.add_command(study_vowel)
study.add_command(study_updrs)
study.add_command(study_combined)
study.add_command(study_score_table)
