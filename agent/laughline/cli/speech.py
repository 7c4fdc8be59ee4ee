"""`laughline speech`."""

from pathlib import Path

import click

from laughline.audio.files import stream_file
from laughline.cli.takes import VisitOutput, person_option
from laughline.data.speech import SPEECH_ADVICE, SPEECH_MEASURES
from laughline.data.syllables import SYLLABLE_ADVICE, SYLLABLE_MEASURES
from laughline.host.settings import Settings
from laughline.models.registry import named_model
from laughline.screening import syllables
from laughline.screening.screener import Screener, find_screener
from laughline.screening.speech import observe
from laughline.terminal.options import PATH, json_option, settings_options
from laughline.terminal.speech_options import language_option, text_option

_WITHHELD = "A measure shown as - was withheld, because the room's echo or noise moves it. Record closer."


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@language_option
@text_option
@click.option(
    "--task",
    type=click.Choice(["reading", "talk", "syllables"], case_sensitive=False),
    default="reading",
    show_default=True,
    help="`syllables` is a repeated “pa-ta-ka”, which is measured and not scored.",
)
@click.option("--model", type=PATH, metavar="DIR", help="A speech model to use.")
@person_option
@json_option
@settings_options
def speech(
    files: tuple[Path, ...],
    language: str | None,
    text: str | None,
    task: str,
    model: Path | None,
    person: str | None,
    as_json: bool,
    settings: Settings,
) -> None:
    """Measure and score one person's reading or talk: about a minute is best, and ten seconds the least.

    With --person or --state-dir, the measures and the score are stored. Otherwise nothing is.
    """
    if text and task == "talk":
        raise click.UsageError("--text names what was read, so it cannot go with --task talk")
    if model and task == "syllables":
        raise click.UsageError("no model scores syllables, so --model cannot go with --task syllables")
    output = VisitOutput(files, settings, person)
    if task == "syllables":
        takes = [syllables.observe_file(file) for file in files]
        output.add(task, takes, Screener(), SYLLABLE_ADVICE, language or "", text or "")
        output.tabulate(takes, SYLLABLE_MEASURES, _WITHHELD)
    else:
        named = [named_model(model, "speech")] if model else []
        screener = find_screener("speech", output.visit.models_dir, named)
        takes = [observe(stream_file(file), screener) for file in files]
        output.add(task, takes, screener, SPEECH_ADVICE, language or "", text or "")
        output.tabulate(takes, SPEECH_MEASURES, _WITHHELD)
    output.result |= {"task": task, "language": language, "text": text}
    output.finish(as_json=as_json)
