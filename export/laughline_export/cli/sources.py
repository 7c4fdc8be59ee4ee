"""The options that say where a cohort comes from."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from laughline.audio import SAMPLE_RATE
from laughline.data.errors import InputError
from laughline.features.settings import BANKS, CepstralSettings, Framing
from laughline.terminal.options import PATH, settings_options
from laughline_export.cli.options import Command, choice, stacked
from laughline_export.data.clips import MAX_CUT_S
from laughline_export.data.cohort_source import CohortSource
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import ELICITATIONS, ORIGINS

_DEFAULTS = CepstralSettings()
_PRE_EMPHASIS = click.FloatRange(0, 0.99)
_OPTIONS = {
    "database": {"metavar": "FILE|URL", "help": "Read the study in a clinic's database, and no manifest."},
    "labels": {"type": choice(*ORIGINS), "default": "real", "help": "Marks labels that are not diagnoses."},
    "elicitation": {"type": choice(*ELICITATIONS), "help": "The laughs to use, where there are both kinds."},
    "recordings": {
        "type": choice("auto", "cut", "long"),
        "default": "auto",
        "help": f"Whether a file is one laugh or is searched; auto searches those over {MAX_CUT_S:g} s.",
    },
    "task": {
        "type": choice("reading", "talk"),
        "help": "The speech to use, or that of rows which do not say.",
    },
    "language": {"metavar": "CODE", "help": "The same for its language, such as `it`."},
    "text": {"metavar": "NAME", "help": "The same for the name of the text that was read."},
}
LAUGH_OPTIONS, SPEECH_OPTIONS = ("elicitation", "recordings"), ("task", "language", "text")


def source_options(*names: str) -> Callable[[Command], Command]:
    """Add the site's settings and the named options, and pass them on as `source`."""

    def add(command: Command) -> Command:
        @wraps(command)
        def with_source(**options: Any) -> None:
            given = {
                field.name: options.pop(field.name) for field in fields(CohortSource) if field.name in options
            }
            command(source=CohortSource(**given), **options)

        options = (click.option(f"--{name}", **_OPTIONS[name]) for name in names)  # type: ignore[arg-type]
        return stacked(*options, settings_options)(with_source)

    return add


def laugh_options(command: Command) -> Command:
    """Add a laugh cohort's input and settings. The command gets a `reader`, and `read` to apply it."""

    @click.argument("inputs", nargs=-1, type=PATH, metavar="[MANIFEST | EXPORT...]")
    @click.option("--people", type=PATH, metavar="TABLE", help="The label of each pseudonym in the exports.")
    @click.option("--bank", type=choice(*BANKS), default=_DEFAULTS.bank, help="The forest's filter bank.")
    @click.option("--filters", type=click.IntRange(8, 64), default=_DEFAULTS.filters, help="In the bank.")
    @click.option("--coefficients", type=click.IntRange(1, 64), default=_DEFAULTS.coefficients, help="Kept.")
    @click.option("--hop-ms", type=click.IntRange(5, 25), default=10, help="From one frame to the next.")
    @click.option("--pre-emphasis", type=_PRE_EMPHASIS, default=Framing().pre_emphasis, help="The paper's k.")
    @source_options("database", "labels", *LAUGH_OPTIONS)
    @wraps(command)
    def with_cohort(
        source: CohortSource, inputs: Sequence[Path], people: Path | None, **options: Any
    ) -> None:
        framing = Framing(options.pop("hop_ms") * SAMPLE_RATE // 1000, options.pop("pre_emphasis"))
        bank, filters, coefficients = map(options.pop, ("bank", "filters", "coefficients"))
        try:
            settings = CepstralSettings(bank, filters, coefficients, framing=framing)
        except ValueError as error:
            raise InputError(str(error)) from error
        reader = LaughReader(
            settings, seed=options["seed"], recordings=source.recordings, detector=source.detector
        )
        command(read=partial(source.laughs, inputs, people), reader=reader, **options)

    return with_cohort
