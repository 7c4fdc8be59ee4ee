"""Runs a command in the test's own process, which has already paid for importing the training libraries."""

from click.testing import CliRunner

from laughline.cli.main import laughline


def run(*arguments, **options):
    """Return the command's standard output. A LaughlineError is raised as it is."""
    result = CliRunner().invoke(laughline, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == 0, result.output
    return result.stdout
