"""`laughline speech`."""

from pathlib import Path

import click

from laughline.audio.files import stream_file
from laughline.cli.takes import VisitOutput, person_option
from laughline.data.speech import SPEECH_ADVICE, SPEECH_MEASURES, language_code
from laughline.host.settings import Settings
from laughline.models.registry import named_model
from laughline.screening.screener import find_screener
from laughline.screening.speech import observe
from laughline.terminal.options import PATH, json_option, settings_options

_WITHHELD = "A measure shown as - was withheld, because the room's echo or noise moves it. Record closer."


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option(
    "--language",
    metavar="CODE",
    help="The language spoken, such as `it`. A cut-off applies only to the language that it was set for.",
)
@click.option(
    "--task",
    type=click.Choice(["reading", "talk"], case_sensitive=False),
    default="reading",
    show_default=True,
)
@click.option("--model", type=PATH, metavar="DIR", help="A speech model to use.")
@person_option
@json_option
@settings_options
def speech(
    files: tuple[Path, ...],
    language: str | None,
    task: str,
    model: Path | None,
    person: str | None,
    as_json: bool,
    settings: Settings,
) -> None:
    """Measure and score one person's reading or talk: about a minute is best, and ten seconds the least.

    With --person or --state-dir, the measures and the score are stored. Otherwise nothing is.
    """
    code = None if language is None else language_code(language)
    if language is not None and code is None:
        advice = f"give the language's two-letter code, such as `it` or `en`, and not {language!r}"
        raise click.BadParameter(advice, param_hint="'--language'")
    output = VisitOutput(files, settings, person)
    screener = find_screener(
        "speech", output.visit.models_dir, [named_model(model, "speech")] if model else []
    )
    takes = [observe(stream_file(file), screener) for file in files]
    output.add(task, takes, screener, SPEECH_ADVICE, code or "")
    output.tabulate(takes, SPEECH_MEASURES, _WITHHELD)
    output.result |= {"task": task, "language": code}
    output.finish(as_json=as_json)
