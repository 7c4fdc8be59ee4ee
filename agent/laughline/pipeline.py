"""Chunks in, scored observations out: the one path for `listen`, `scan`, guided checks and training."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.errors import ModelError
from laughline.data.problems import MIN_DURATION_S
from laughline.data.scores import NO_LAUGH_MODEL, Observation, Score
from laughline.data.voices import VoicePrint
from laughline.detect.detector import Decision, Episode, LaughDetector
from laughline.features.cepstra import Features
from laughline.features.settings import CepstralSettings
from laughline.host.logs import log
from laughline.models.card import Kind
from laughline.models.model import Model
from laughline.models.registry import find_model, model_directory
from laughline.screening import laugh
from laughline.screening.inputs import laugh_settings
from laughline.screening.screener import Screener

if TYPE_CHECKING:
    from laughline.detect.enrolment import Enroller
    from laughline.screening.residents import Residents


class HeardFile(NamedTuple):
    observations: list[Observation]  # the laughs
    seconds: float
    stretches: Sequence[Observation] = ()  # of the residents' talk

    def spoken_seconds(self, pseudonym: str) -> float:
        return round(
            sum((each.end - each.start for each in self.stretches if each.subject == pseudonym), 0.0), 2
        )


class Pipeline:
    """Uses the state folder's installed models, or else the shipped ones. A `named` model goes before both.

    Laughs keep features only for a study, which names its `cepstral` settings. Once `recognise` has been
    given voice prints, a laugh may have a subject, and the residents' stretches of talk come too.
    """

    def __init__(
        self,
        state_dir: Path | None,
        named: Iterable[Model] = (),
        *,
        cepstral: Sequence[CepstralSettings] = (),
    ) -> None:
        self.faults: dict[Kind, str] = {}  # installed models that were refused
        self.on_decision: Callable[[Decision], None] = lambda _: None
        self.screener = Screener()
        self._state_dir, self._cepstral = state_dir, cepstral
        self._settings: CepstralSettings | None = None  # the screening model's
        self._followed: dict[Kind, Path | None] = {"detector": None, "laugh": None}
        self._detector: LaughDetector | None = None
        self.prints: Sequence[VoicePrint] = ()
        self.residents: Residents | None = None
        self._recognised: tuple[object, ...] = ()  # what `residents` was built from
        self._named_voice: Model | None = None
        self._subjects: dict[float, str] = {}  # by the start of each laugh that is about to be returned
        self._sounds: dict[float, laugh.LaughSound] = {}  # the same
        for model in named:
            self._use(model, named=True)
            self._followed.pop(model.card.kind, None)
        self.follow_installs()

    @property
    def detector(self) -> LaughDetector:
        if self._detector is None:  # the installed one was refused
            self._detector = self._new_detector()
        return self._detector

    @property
    def notes(self) -> list[str]:
        """What must be said beside the scores, or why there are none."""
        return self.screener.warnings or ([] if self.screener.model else [NO_LAUGH_MODEL])

    def series_name(self, subject: str = "") -> str:
        """Return what is stored as the `detector` of a person's series, or the room's.

        The room's laughs are those that no print took, so its series ends when the prints are other people's.
        Either ends when its sounds are compared with the prints in another way.
        """
        if self.residents is None or not (subject or self.residents.laughing):
            return self.detector.model.id
        name = f"{self.detector.model.id}+{self.residents.encoder.model.id}"
        return "+".join([name, *self.residents.series_codes(subject)])

    def checked(self) -> "Pipeline":
        """Return itself, unless an installed model was refused. Only a listener carries on without it."""
        if self.faults:
            raise ModelError("; ".join(self.faults.values()))
        return self

    def fork(self, cepstral: Sequence[CepstralSettings] = ()) -> "Pipeline":
        """Return a pipeline for another stream, with the models that are in use now."""
        models = [model for model in (self.detector.model, self.screener.model) if model]
        return Pipeline(None, models, cepstral=cepstral)

    def follow_installs(self) -> None:
        """Switch to models that were installed since the last call. If one is unsound, the old one stays."""
        for kind, known in self._followed.items():
            directory = self._followed[kind] = model_directory(kind, self._state_dir)
            if directory == known:
                continue
            self.faults.pop(kind, None)
            try:
                if directory is None:
                    self.screener, self._settings = Screener(), None
                else:
                    self._use(Model(directory, kind), named=False)
            except ModelError as error:
                self.faults[kind] = str(error)
                log.error("an installed model was refused: %s", error)
        self.detector.cepstral = list({each for each in (*self._cepstral, self._settings) if each})

    def recognise(self, prints: Sequence[VoicePrint], *, times_everyone: bool = False) -> None:
        """Listen for these people. Call it again after `follow_installs`; with no change, it does nothing."""
        prints = [each for each in prints if each.model]
        wanted = (prints, self.detector, model_directory("voice", self._state_dir)) if prints else ()
        if wanted == self._recognised:
            return
        self._recognised, self.prints = wanted, prints
        self.residents = self.detector.segmenter.on_block = None
        self.faults.pop("voice", None)
        if not prints:
            return
        from laughline.detect.speaker import VoiceEncoder
        from laughline.screening.residents import Residents

        try:
            encoder = VoiceEncoder(self._voice_model())
            self.residents = Residents(
                self.detector.segmenter, encoder, prints, times_everyone=times_everyone
            )
        except ModelError as error:
            self.faults["voice"] = str(error)
            log.error("the voice model was refused, so every sound is the room's: %s", error)

    def enroller(self) -> "Enroller":
        """Return what makes a voice print, from a stream of its own."""
        from laughline.detect.enrolment import Enroller, EnrolmentEncoder

        return Enroller(self.detector.model, EnrolmentEncoder(self._voice_model()))

    def push(self, samples: Samples) -> list[Observation]:
        return self._observations(self.detector.push(samples))

    def flush(self) -> list[Observation]:
        """End the stream, or cross a gap in it."""
        if not self.detector.has_audio:
            return []
        observations = self._observations(self.detector.flush())
        if self.residents:
            self.residents.reset()
        return observations

    def reset(self) -> None:
        """Forget all audio, with any event that had begun."""
        self.detector.reset()
        if self.residents:
            self.residents.reset()

    def hear_file(self, path: Path, on_progress: Callable[[float], None] | None = None) -> HeardFile:
        from laughline.audio.files import stream_file  # the decoder would double a live listener's memory

        self.reset()  # the file before may have failed part-way
        observations, samples = [], 0
        for chunk in stream_file(path, on_progress):
            samples += len(chunk)
            observations += self.push(chunk)
        observations += self.flush()
        laughs = [each for each in observations if each.kind == "laugh"]
        talk = [each for each in observations if each.kind == "speech"]
        return HeardFile(laughs, samples / SAMPLE_RATE, talk)

    def _voice_model(self) -> Model:
        if (model := self._named_voice or find_model("voice", self._state_dir)) is None:
            raise ModelError("the voice model is missing from this installation; install Laughline again")
        return model

    def _new_detector(self, model: Model | None = None) -> LaughDetector:
        """Return a detector that refers back weakly, so that a dropped pipeline's sound is freed at once."""
        reference = weakref.WeakMethod(self._note_decision)

        def on_decision(decision: Decision) -> None:
            if note_decision := reference():
                note_decision(decision)

        return LaughDetector(model, on_decision=on_decision)

    def _note_decision(self, decision: Decision) -> None:
        if self.residents and decision.verdict == "laugh":
            self._subjects[decision.start] = self.residents.whose_laugh(decision.span)
        if decision.verdict == "laugh" and (self.screener.model or self._cepstral):
            samples = self.detector.segmenter.samples(decision.span)
            if len(samples) / SAMPLE_RATE >= MIN_DURATION_S:
                self._sounds[decision.start] = laugh.describe(samples, for_study=bool(self._cepstral))
        self.on_decision(decision)

    def _observations(self, episodes: list[Episode]) -> list[Observation]:
        stretches = self.residents.take_stretches() if self.residents else []
        return [*map(self._observe, episodes), *stretches]

    def _use(self, model: Model, *, named: bool) -> None:
        if model.card.kind == "detector":
            self._detector = self._new_detector(model)
        elif model.card.kind == "voice":
            self._named_voice = model
        else:
            self._settings, self.screener = laugh_settings(model), Screener(model, named=named)

    def _observe(self, episode: Episode) -> Observation:
        problem, level_db = laugh.find_problem(episode.measures), episode.measures.level_db
        features: dict[object, Features] = {each: episode.features[each] for each in self._cepstral}
        sound = self._sounds.pop(episode.start, None)
        if sound and self._cepstral:
            features.update(laugh.study_features(sound, level_db).items())
        return Observation(
            kind="laugh",
            measures=asdict(episode.measures),
            problem=problem,
            score=self._score(episode, sound, problem),
            subject=self._subjects.pop(episode.start, ""),
            start=episode.start,
            end=episode.end,
            probability=episode.laugh_probability,
            features=features,
        )

    def _score(self, episode: Episode, sound: laugh.LaughSound | None, problem: str | None) -> Score:
        if sound is None or self._settings is None:  # the laugh is too short, or there is no model
            return self.screener.score(lambda: np.empty(0), problem)
        setting, values = sound.inputs(episode.measures.level_db, episode.features[self._settings])
        # An earlier model reads the cepstral moments alone.
        return self.screener.score(lambda: values[: len(self.screener.input_names)], problem, setting)
