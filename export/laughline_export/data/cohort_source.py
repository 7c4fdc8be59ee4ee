"""Chooses and measures the recordings of a cohort, from a manifest, a clinic's database or exports."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from laughline.data.errors import InputError
from laughline.data.speech import TEXT_RULE, language_code, text_name
from laughline.host.settings import Settings
from laughline.models.model import Model
from laughline.models.registry import model_directory
from laughline.terminal.extras import needing_extra
from laughline_export.data.clips import Recordings
from laughline_export.data.cohort import MIN_PEOPLE, Cohort, require_people
from laughline_export.data.combinations import combinable
from laughline_export.data.exports import read_exports
from laughline_export.data.extraction import SoundReader, read_examples, scorable
from laughline_export.data.laughs import LaughReader, with_common_inputs
from laughline_export.data.manifest import ORIGINS, Manifest, read_manifest
from laughline_export.data.readers import COPIES, READERS, ReaderOptions

if TYPE_CHECKING:
    from laughline_export.data.clinic import ClinicStudy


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
    text: str | None = None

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
        text = text_name(self.text or "")
        if self.text and not text:
            raise InputError(f"--text {TEXT_RULE}")
        if text and self.task == "talk":
            raise InputError("--text names what was read, so it cannot go with --task talk")
        wanted = {
            "laugh": {"elicitation": self.elicitation},
            "speech": {"task": self.task, "language": language, "text": text},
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
        cohort = scorable(self.examples(listed, reader, minimum=True))
        return with_common_inputs(cohort) if cohort.inputs.kind == "laugh" else cohort

    def model_reader(self, kind: str, model: Model | None) -> SoundReader:
        """Return the reader that computes what a finished model reads."""
        return READERS[kind](ReaderOptions(self.detector, self.recordings, model))

    def parts(self, listed: "Manifest | ClinicStudy", seed: int, copies: int | None = None) -> list[Cohort]:
        """Return a cohort for each kind of sound that can be combined."""
        if not (kinds := combinable(listed.tasks())):
            too_few = "too few people have two or more of laughs, vowels and speech"
            raise InputError(" ".join([f"{too_few}; {MIN_PEOPLE} of each label are needed.", *listed.notes]))
        cohorts = []
        for kind in kinds:
            count = COPIES.get(kind, 0) if copies is None else copies
            options = ReaderOptions(self.detector, self.recordings, copies=count, seed=seed)
            cohorts.append(self.cohort(listed, READERS[kind](options)))
        return cohorts

    def laughs(self, inputs: Sequence[Path], people: Path | None, reader: LaughReader) -> Cohort:
        is_export = [path.suffix.lower() in (".json", ".jsonl") for path in inputs]
        if inputs and all(is_export) and people and not self.database:
            return read_exports(inputs, people, reader, self.elicitation, ORIGINS[self.labels])
        if any(is_export) or len(inputs) > 1 or people:
            raise InputError("give one manifest, or else .jsonl exports with --people, a table of labels")
        return self.cohort(self.read(next(iter(inputs), None)), reader)
