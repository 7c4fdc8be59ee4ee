"""`laughline vowel`."""

from pathlib import Path

import click
from msgspec.structs import replace

from laughline.audio.files import stream_file
from laughline.cli.takes import FileCheck, backing, person_option, score_lines
from laughline.data.errors import ModelError
from laughline.data.measures import CLINICAL_MEASURES, PLAIN_MEASURES
from laughline.data.problems import ADVICE
from laughline.data.sounds import SOUND_KINDS
from laughline.data.speech import SPEECH_ADVICE
from laughline.host.settings import Settings
from laughline.models.card import SCREENING_KINDS
from laughline.models.model import Model
from laughline.models.registry import find_model, model_directory, named_model
from laughline.screening.combined import combined_results
from laughline.screening.screener import find_screener, verify
from laughline.screening.vowel import observe_file
from laughline.terminal.options import PATH, json_option, settings_options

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
@person_option
@click.option("--all", "every_measure", is_flag=True, help="Show every plain measure.")
@json_option
@settings_options
def vowel(
    files: tuple[Path, ...],
    models: tuple[Path, ...],
    laughs: tuple[Path, ...],
    readings: tuple[Path, ...],
    person: str | None,
    every_measure: bool,
    as_json: bool,
    settings: Settings,
) -> None:
    """Measure one person's sustained vowels: three takes of “aah” are best, and one works.

    With --person or --state-dir, the plain measures and any score are stored. Otherwise nothing is.
    """
    check, given = FileCheck(files, settings, person), _by_kind(models)
    state = check.models_dir
    for kind, option, recordings in [("laugh", "--laughs", laughs), ("speech", "--speech", readings)]:
        if kind in given and "combined" not in given and not recordings:
            raise ModelError(
                f"{given[kind].directory}: a {kind} model cannot score vowels; it needs {option}"
            )
    screener = find_screener("vowel", state, given.values())
    # The shipped detector is loaded only for a take that fails.
    is_installed = model_directory("detector", state) != model_directory("detector")
    detector = find_model("detector", state) if is_installed else None
    takes = [observe_file(file, screener, detector=detector) for file in files]
    check.add("vowel", takes, screener, ADVICE)
    check.tabulate(takes, PLAIN_MEASURES if every_measure else CLINICAL_MEASURES, _WITHHELD)
    if laughs:
        _add_laughs(check, laughs, given)
    if readings:
        _add_speech(check, readings, given)
    if laughs or readings:
        _add_combined(check, given)
    check.finish(as_json=as_json)


def _by_kind(folders: tuple[Path, ...]) -> dict[str, Model]:
    given: dict[str, Model] = {}
    for model in map(named_model, folders):
        kind = model.card.kind
        if kind not in SCREENING_KINDS:
            raise ModelError(f"{model.directory}: a {kind} model cannot score vowels")
        verify(model)
        if given.setdefault(kind, model) is not model:
            raise ModelError(f"{model.directory}: --model was given two {kind} models")
    if combiner := given.get("combined"):  # `train combined` writes its parts inside it
        for part in SOUND_KINDS.keys() - given.keys():
            if (combiner.directory / part).is_dir():
                given[part] = Model(combiner.directory / part)
    return given


def _add_laughs(check: FileCheck, files: tuple[Path, ...], given: dict[str, Model]) -> None:
    from laughline.pipeline import Pipeline

    pipeline = Pipeline(check.models_dir, [given["laugh"]] if "laugh" in given else []).checked()
    heard = [laugh for file in files for laugh in pipeline.hear_file(file).observations]
    check.add_beside("posed_laugh", "laughs", heard, pipeline.screener)
    check.notes += pipeline.notes


def _add_speech(check: FileCheck, files: tuple[Path, ...], given: dict[str, Model]) -> None:
    from laughline.screening.speech import observe

    screener = find_screener("speech", check.models_dir, given.values())
    heard = {file: observe(stream_file(file), screener) for file in files}
    check.add_beside("reading", "speech", [each for each in heard.values() if not each.problem], screener)
    check.notes += [
        f"{click.format_filename(file)} was not used. {SPEECH_ADVICE[each.problem]}"
        for file, each in heard.items()
        if each.problem
    ]
    check.notes += screener.model.card.warnings if screener.model else []


def _add_combined(check: FileCheck, given: dict[str, Model]) -> None:
    combiner = find_screener("combined", check.models_dir, given.values())
    enough = replace(check.visit, results=[each for each in check.visit.results if not each.has_few_scores])
    score = next((result.score for result in combined_results(enough, combiner)), None)
    used = None if score is None else combiner.model
    check.result |= {"combined_score": score, "combined": used and backing(used)}
    check.notes += used.card.warnings if used else []
    check.lines += score_lines("\nCombined", score, backing(used)) or [
        "No combined score: that needs each task's score, and a model that was trained on them together."
    ]
