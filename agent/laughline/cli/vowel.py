"""`laughline vowel`."""

from pathlib import Path

import click

from laughline.audio.files import stream_file
from laughline.cli.takes import VisitOutput, model_fields, person_option, score_lines
from laughline.data.errors import ModelError
from laughline.data.measures import CLINICAL_MEASURES, PLAIN_MEASURES
from laughline.data.problems import ADVICE, WITHHELD_ADVICE
from laughline.data.speech import SPEECH_ADVICE
from laughline.device.checks.from_files import models_by_kind
from laughline.host.settings import Settings
from laughline.models.model import Model
from laughline.screening.inputs import combined_settings
from laughline.screening.screener import find_screener
from laughline.screening.vowel import observe_file
from laughline.terminal.options import PATH, json_option, settings_options
from laughline.terminal.speech_options import language_option, text_option

_WITHHELD = (
    "A measure shown as - could not be taken, or was withheld because the voice was too quiet for its room "
    "or the file was compressed. Record closer, in a quieter room, as WAV or FLAC."
)


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option(
    "--model",
    "models",
    type=PATH,
    multiple=True,
    metavar="DIR",
    help="A vowel model's folder, or a laugh, speech or combined one. Repeatable.",
)
@click.option(
    "--laughs", multiple=True, type=PATH, metavar="FILE", help="The same person's laughs; repeatable."
)
@click.option(
    "--speech", "readings", multiple=True, type=PATH, metavar="FILE", help="Their reading; repeatable."
)
@language_option
@text_option
@person_option
@click.option("--all", "every_measure", is_flag=True, help="Show every plain measure.")
@json_option
@settings_options
def vowel(
    files: tuple[Path, ...],
    models: tuple[Path, ...],
    laughs: tuple[Path, ...],
    readings: tuple[Path, ...],
    language: str | None,
    text: str | None,
    person: str | None,
    every_measure: bool,
    as_json: bool,
    settings: Settings,
) -> None:
    """Measure one person's sustained vowels: three takes of “aah” are best, and one works.

    With --person or --state-dir, the plain measures and any score are stored. Otherwise nothing is.
    """
    if (language or text) and not readings:
        raise click.UsageError("--language and --text describe a reading, so they need --speech")
    output, given = VisitOutput(files, settings, person), models_by_kind(models)
    for kind, option, recordings in [("laugh", "--laughs", laughs), ("speech", "--speech", readings)]:
        if kind in given and "combined" not in given and not recordings:
            raise ModelError(
                f"{given[kind].directory}: a {kind} model cannot score vowels; it needs {option}"
            )
    screener = find_screener("vowel", output.visit.models_dir, given.values())
    detector = output.visit.installed_detector()
    takes = [observe_file(file, screener, detector=detector) for file in files]
    output.add("vowel", takes, screener, ADVICE)
    reasons = dict.fromkeys(WITHHELD_ADVICE[fault] for take in takes for fault in take.room_faults)
    output.tabulate(
        takes, PLAIN_MEASURES if every_measure else CLINICAL_MEASURES, " ".join(reasons) or _WITHHELD
    )
    if laughs:
        _add_laughs(output, laughs, given)
    if readings:
        _add_speech(output, readings, given, language or "", text or "")
    if laughs or readings:
        _add_combined(output, given)
    output.finish(as_json=as_json)


def _add_laughs(output: VisitOutput, files: tuple[Path, ...], given: dict[str, Model]) -> None:
    from laughline.pipeline import Pipeline

    pipeline = Pipeline(output.visit.models_dir, [given["laugh"]] if "laugh" in given else []).checked()
    heard = [laugh for file in files for laugh in pipeline.hear_file(file).observations]
    output.add_beside("posed_laugh", "laughs", heard, pipeline.screener)
    output.notes += pipeline.notes


def _add_speech(
    output: VisitOutput, files: tuple[Path, ...], given: dict[str, Model], language: str, text: str
) -> None:
    from laughline.screening.speech import observe

    screener = find_screener("speech", output.visit.models_dir, given.values())
    heard = {file: observe(stream_file(file), screener) for file in files}
    usable = [each for each in heard.values() if not each.problem]
    output.add_beside("reading", "speech", usable, screener, language, text)
    output.notes += [
        f"{click.format_filename(file)} was not used. {SPEECH_ADVICE[each.problem]}"
        for file, each in heard.items()
        if each.problem
    ]


def _add_combined(output: VisitOutput, given: dict[str, Model]) -> None:
    combiner = find_screener("combined", output.visit.models_dir, given.values())
    score = output.visit.combined_score(combiner)
    if score is None:
        output.result |= {"combined_score": None, "combined": None}
        output.lines.append(
            "No combined score: that needs each task's score, and a model that was trained on them together."
        )
        if combiner.model and (scope := combined_settings(combiner.model).speech_scope):
            output.notes.append(f"The combined model takes only {scope.words}; see --language and --text.")
        return
    fields = model_fields(combiner.model)
    output.result |= {"combined_score": score, "combined": fields}
    output.lines += score_lines("\nCombined", score, fields)
    output.notes += combiner.warnings
