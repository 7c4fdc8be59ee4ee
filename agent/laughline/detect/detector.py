"""The laugh decision: chunks of samples in, episodes out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples, is_sound
from laughline.audio.resample import Resampler
from laughline.data.errors import InputError, ModelError
from laughline.detect import SLOT_S
from laughline.detect.bouts import MIN_SLOTS, Span
from laughline.detect.candidate_features import ENCODER_LAUGHTER, evidence_names
from laughline.detect.encoder import ENCODER_FILE
from laughline.detect.measures import LaughMeasures, measure_laugh, measure_laugh_by_level
from laughline.detect.network import NETWORK_FILE, FrontEnd
from laughline.detect.segmenter import Candidate, Segmenter
from laughline.features.cepstra import Features
from laughline.features.settings import CepstralSettings
from laughline.models.card import MODEL_FILE
from laughline.models.model import Model
from laughline.models.registry import SHIPPED

CLASSES = ("other", "laugh", "crowd")  # the forest's columns; a broadcast's laugh counts as a crowd's

CandidateVerdict = Literal["laugh", "too short", "not a laugh", "crowd"]


class DetectorSettings(Struct, frozen=True, forbid_unknown_fields=True):
    front_end: FrontEnd
    crowd_share: float  # of the probability of any laughter; from here up, the laugh is a crowd's


@dataclass(frozen=True, slots=True)
class Episode:
    """One laugh. Times are seconds from the start of the stream."""

    start: float
    end: float
    laugh_probability: float
    measures: LaughMeasures
    # These can identify a voice: drop them with the audio.
    features: dict[CepstralSettings, Features] = field(repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Decision:
    """What became of one candidate."""

    start: float
    end: float
    laugh_probability: float
    verdict: CandidateVerdict

    @property
    def span(self) -> Span:
        return Span(round(self.start / SLOT_S), round(self.end / SLOT_S))


def load_detector(model: Model | None = None) -> Model:
    """Return the given detector model, or the shipped one, once it is known to match this agent."""
    model = model or Model(SHIPPED / "detector", "detector")
    front_end = model.settings(DetectorSettings).front_end
    graphs = {MODEL_FILE, NETWORK_FILE, ENCODER_FILE} if front_end > 2 else {MODEL_FILE, NETWORK_FILE}
    if model.card.inputs != evidence_names(front_end) or set(model.sessions) != graphs:
        raise ModelError(f"{model.directory}: this agent cannot match its features; train the detector again")
    return model


def weigh(
    probabilities: NDArray[np.floating], evidence: NDArray[np.float32], crowd_share: float
) -> tuple[float, bool]:
    """Return the probability of laughter from the forest's CLASSES, and whether it is a crowd's.

    It is never above the encoder's own, since a forest may take an unfamiliar sound for a laugh.
    """
    _, laugh, crowd = probabilities.tolist()
    has_encoder = len(evidence) > ENCODER_LAUGHTER
    ceiling = float(evidence[ENCODER_LAUGHTER]) if has_encoder else 1.0
    return min(ceiling, laugh + crowd), crowd > crowd_share * (laugh + crowd)


class LaughDetector:
    """Finds the laughs in one stream. Chunks may have any size, and memory does not grow with the stream.

    Each episode gets the features of every setting in `cepstral`.
    `on_decision` hears of every candidate, and why it was kept or dropped.
    """

    def __init__(
        self,
        model: Model | None = None,
        *,
        sample_rate: float = SAMPLE_RATE,
        cepstral: Sequence[CepstralSettings] = (),
        on_decision: Callable[[Decision], None] | None = None,
    ) -> None:
        if not 4000 <= sample_rate <= 768_000:
            raise InputError(f"a sample rate of {sample_rate} Hz is outside 4,000 to 768,000 Hz")
        self.model = load_detector(model)
        self.cepstral = cepstral
        settings = self.model.settings(DetectorSettings)
        self._crowd_share = settings.crowd_share
        self._measure = measure_laugh if settings.front_end > 2 else measure_laugh_by_level
        self._sample_rate = sample_rate
        self._on_decision = on_decision
        sessions = self.model.sessions
        self._segmenter = Segmenter(sessions[NETWORK_FILE], sessions.get(ENCODER_FILE), settings.front_end)
        self.reset()

    def reset(self) -> None:
        """Forget all audio, and start a new stream at time 0."""
        self._resampler = Resampler(self._sample_rate)
        self._segmenter.reset()

    @property
    def segmenter(self) -> Segmenter:
        """The stream's segmenter, which holds a candidate's sound for as long as `on_decision` runs."""
        return self._segmenter

    @property
    def floor_db(self) -> float:
        return self._segmenter.floor.level_db

    @property
    def broadcast_seconds(self) -> float:
        """How much of all the audio so far seemed a broadcast. It stays 0 with a model that cannot tell."""
        return self._segmenter.broadcast.seconds

    @property
    def has_audio(self) -> bool:
        return self._segmenter.samples_seen > 0

    @property
    def seconds_wanted(self) -> float:
        """How much more audio must come before a push can return anything."""
        return self._segmenter.samples_wanted / SAMPLE_RATE

    def push(self, samples: NDArray[np.floating] | NDArray[np.signedinteger]) -> list[Episode]:
        """Return the laughs that ended. Samples are (frames,) or (frames, channels), within ±1 or PCM."""
        return self._judge(self._segmenter.push(self._resampler.push(_as_float(samples))))

    def flush(self) -> list[Episode]:
        """End the stream, return the laughs still open, and reset. Call it at a gap, too."""
        episodes = self._judge(self._segmenter.push(self._resampler.flush()))
        episodes += self._judge(self._segmenter.flush())
        self.reset()
        return episodes

    def _judge(self, candidates: Iterator[Candidate]) -> list[Episode]:
        episodes = []
        for candidate in candidates:
            decision, span = self._decide(candidate), candidate.span
            if self._on_decision is not None:
                self._on_decision(decision)
            if decision.verdict == "laugh":
                measures = self._measure(self._segmenter.samples(span), self._segmenter.room_db())
                features = {settings: self._segmenter.features(span, settings) for settings in self.cepstral}
                episodes.append(
                    Episode(decision.start, decision.end, decision.laugh_probability, measures, features)
                )
        return episodes

    def _decide(self, candidate: Candidate) -> Decision:
        start, stop = candidate.span
        votes = self.model.probabilities(candidate.evidence)
        probability, is_crowd = weigh(votes, candidate.evidence, self._crowd_share)
        verdict: CandidateVerdict
        if stop - start < MIN_SLOTS:
            verdict = "too short"
        elif probability < self.model.card.threshold:
            verdict = "not a laugh"
        else:
            verdict = "crowd" if is_crowd else "laugh"
        return Decision(round(start * SLOT_S, 2), round(stop * SLOT_S, 2), probability, verdict)


def _as_float(samples: NDArray[np.floating] | NDArray[np.signedinteger]) -> Samples:
    samples = np.asarray(samples)
    if samples.ndim not in (1, 2) or (samples.ndim == 2 and not 1 <= samples.shape[1] <= 64):
        raise InputError(f"samples must be (frames,) or (frames, channels), not {samples.shape}")
    if samples.dtype in (np.int16, np.int32):
        return np.asarray(samples / 2 ** (8 * samples.itemsize - 1), np.float32)
    if samples.dtype.kind != "f" or not is_sound(samples):
        raise InputError("samples must be floats within ±1, int16 or int32")
    return samples.astype(np.float32, copy=False)
