"""Turns a command's input and options into cohorts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from laughline.audio import SAMPLE_RATE
from laughline.data.errors import InputError
from laughline.data.speech import language_code
from laughline.data.vowel_inputs import INPUT_NAMES
from laughline.features.settings import BANKS, CepstralSettings, Framing
from laughline.host.settings import Settings
from laughline.models.model import Model
from laughline.models.registry import model_directory
from laughline.terminal.extras import needing_extra
from laughline.terminal.options import PATH, settings_options
from laughline_export.cli.options import Command, choice, stacked
from laughline_export.data.clips import MAX_CUT_S, Recordings
from laughline_export.data.cohort import MIN_PEOPLE, Cohort, require_people
from laughline_export.data.combinations import combinable
from laughline_export.data.exports import read_exports
from laughline_export.data.extraction import SoundReader, read_examples, scorable
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import ELICITATIONS, ORIGINS, Manifest, read_manifest
from laughline_export.data.speech import SpeechReader
from laughline_export.data.vowels import VowelReader

if TYPE_CHECKING:
    from laughline_export.data.clinic import ClinicStudy

COPIES = {"laugh": 4, "vowel": 8}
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
}
LAUGH_OPTIONS, SPEECH_OPTIONS = ("elicitation", "recordings"), ("task", "language")


@dataclass(frozen=True)
class CohortSource:
    """How the options and the site's settings say that recordings are to be chosen and measured."""

    settings: Settings
    database: str | None = None
    labels: str = "real"
    elicitation: str | None = None
    recordings: Recordings = "auto"
    task: str | None = None
    language: str | None = None

    @property
    def detector(self) -> Path | None:
        return model_directory("detector", self.settings.state_path)

    def read(self, path: Path | None) -> "Manifest | ClinicStudy":
        if path and not self.database:
            return read_manifest(path, ORIGINS[self.labels])
        if path or not self.database:
            raise InputError("give either a manifest or --database")
        with needing_extra("fleet"):
            from laughline_export.data.clinic import read_study
        return read_study(self.database, ORIGINS[self.labels])

    def examples(
        self, listed: "Manifest | ClinicStudy", reader: SoundReader, *, minimum: bool = False
    ) -> Cohort:
        """Return every sound of the reader's kind. Speech with no task is reading, as on a device."""
        language, kind = language_code(self.language or ""), reader.inputs.kind
        if self.language and not language:
            raise InputError("--language must be a two-letter code, such as en or it")
        wanted = {
            "laugh": {"elicitation": self.elicitation},
            "speech": {"task": self.task, "language": language},
        }.get(kind, {})
        if not isinstance(listed, Manifest):
            return listed.examples(reader, wanted)
        listed = listed.of_sound(kind)
        for column, value in wanted.items():
            listed = listed.of_one(column, value, "reading" if column == "task" else None)
        if minimum:  # fail now, and not after the measuring
            require_people(listed.path, listed.recordings, listed.notes)
        return read_examples(listed, reader)

    def cohort(self, listed: "Manifest | ClinicStudy", reader: SoundReader) -> Cohort:
        """Return the sounds to train on: those that a device would score."""
        return scorable(self.examples(listed, reader, minimum=True))

    def laugh_reader(
        self, settings: CepstralSettings = _DEFAULTS, copies: int = 0, seed: int = 0
    ) -> LaughReader:
        return LaughReader(settings, copies, seed, self.recordings, self.detector)

    def model_reader(self, kind: str, model: Model | None) -> SoundReader:
        """Return the reader that computes what a finished model reads."""
        if kind == "laugh":
            return self.laugh_reader(model.settings(CepstralSettings) if model else _DEFAULTS)
        if kind == "vowel":
            return VowelReader(
                detector=self.detector, names=tuple(model.card.inputs if model else INPUT_NAMES)
            )
        return SpeechReader(tuple(model.card.inputs)) if model else SpeechReader()

    def parts(self, listed: "Manifest | ClinicStudy", seed: int, copies: int | None = None) -> list[Cohort]:
        """Return a cohort for each kind of sound that can be combined."""
        if not (kinds := combinable(listed.tasks())):
            too_few = "too few people have two or more of laughs, vowels and speech"
            raise InputError(" ".join([f"{too_few}; {MIN_PEOPLE} of each label are needed.", *listed.notes]))
        counts = COPIES if copies is None else dict.fromkeys(COPIES, copies)
        readers: dict[str, SoundReader] = {
            "laugh": self.laugh_reader(copies=counts["laugh"], seed=seed),
            "vowel": VowelReader(counts["vowel"], seed, self.detector),
            "speech": SpeechReader(),
        }
        return [self.cohort(listed, readers[kind]) for kind in kinds]

    def laughs(self, inputs: Sequence[Path], people: Path | None, reader: LaughReader) -> Cohort:
        is_export = [path.suffix.lower() == ".json" for path in inputs]
        if inputs and all(is_export) and people and not self.database:
            return read_exports(inputs, people, reader, self.elicitation, ORIGINS[self.labels])
        if any(is_export) or len(inputs) > 1 or people:
            raise InputError("give one manifest, or else .json exports with --people, a table of labels")
        return self.cohort(self.read(next(iter(inputs), None)), reader)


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
        reader = source.laugh_reader(settings, seed=options["seed"])

        command(read=partial(source.laughs, inputs, people), reader=reader, **options)

    return with_cohort
