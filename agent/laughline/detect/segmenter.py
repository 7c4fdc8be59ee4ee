"""Isolates candidate laughs in a stream, a block at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples
from laughline.detect import FRAMES_PER_SLOT, SLOT_SAMPLES, SLOTS_PER_STEP, STEP_SAMPLES
from laughline.detect.activity import ActivityDetector
from laughline.detect.bouts import GAP_SLOTS, MAX_SLOTS, MIN_SLOTS, Span, first_span
from laughline.detect.candidate_features import encoder_evidence, evidence
from laughline.detect.context import CONTEXT_STEPS, BroadcastMeter, context
from laughline.detect.history import History
from laughline.detect.levels import DIGITAL_SILENCE_DB, SILENCE_DB, NoiseFloor, gate_db, levels_db
from laughline.detect.network import (
    FRAMES_PER_STEP,
    FRONT_END,
    HEADS,
    HEADS_OF,
    WINDOW_STEPS,
    FrontEnd,
    NetworkTrack,
)
from laughline.detect.second_stage import SecondStage
from laughline.detect.spectrogram import FRAMING, LOOK_BACK_FRAMES, Spectrogram
from laughline.detect.trim import edges
from laughline.features.cepstra import CepstralMoments, Features, cepstral_features
from laughline.features.settings import CepstralSettings
from laughline.models.runtime import Session

# The longest block that still lets any laugh be decided within a second of its end.
_BLOCK_STEPS = WINDOW_STEPS // 2
_CAPACITY_STEPS = MAX_SLOTS // SLOTS_PER_STEP + 3 * WINDOW_STEPS
# A stream may open in mid-laugh, so at first its floor cannot be trusted to gate anything.
_WARM_UP_STEPS = 2 * WINDOW_STEPS
# A sound that breaks the silence late in the gap needs this long before the network can tell what it is.
_DOUBT_PROBABILITY = 0.02
_DOUBT_SLOTS = 16


@dataclass(frozen=True, slots=True)
class Candidate:
    span: Span  # in slots
    evidence: NDArray[np.float32]


class Segmenter:
    """Cuts candidates out of a stream, and gathers the forest's evidence on each.

    The blocks depend on the sound alone, so any chunking of a stream gives the same candidates.
    """

    # Told each block's steps once they are analysed, and whether the stream ends there.
    on_block: Callable[[int, int, bool], None] | None = None

    def __init__(self, network: Session, encoder: Session | None, front_end: FrontEnd = FRONT_END) -> None:
        self._front_end = front_end
        self.broadcast = BroadcastMeter()
        self._audio = History(_CAPACITY_STEPS * STEP_SAMPLES)
        self._levels = History(_CAPACITY_STEPS * SLOTS_PER_STEP)
        self._active = History(_CAPACITY_STEPS * SLOTS_PER_STEP)
        self._spectrogram = Spectrogram(self._audio, _CAPACITY_STEPS * FRAMES_PER_STEP)
        self._network = NetworkTrack(network, len(HEADS_OF[front_end]), self._spectrogram, _CAPACITY_STEPS)
        self._second_stage = None if encoder is None else SecondStage(encoder, self._audio)
        self.reset()

    def reset(self) -> None:
        """Start a new stream.

        The buffers are overwritten, and not replaced, so no sound lingers in freed memory.
        """
        for buffer in (self._audio, self._levels, self._active, self._spectrogram, self._network):
            buffer.clear()
        self._activity = ActivityDetector()
        self.floor = NoiseFloor()
        self.broadcast.reset()
        if self._second_stage:
            self._second_stage.reset()
        self.samples_seen = 0
        self._step = 0  # steps analysed
        self._due_step = _BLOCK_STEPS
        self._settled_slot = 0  # nothing before it can join a candidate
        self._is_open = False

    @property
    def samples_wanted(self) -> int:
        """How many more samples must come before anything can be decided."""
        return self._due_step * STEP_SAMPLES - self.samples_seen

    def push(self, samples: Samples) -> Iterator[Candidate]:
        """Yield the candidates that these samples complete.

        Read a candidate's sound before asking for the next.
        """
        while len(samples):
            piece, samples = samples[: self.samples_wanted], samples[self.samples_wanted :]
            self._audio.write(self.samples_seen, piece)
            self.samples_seen += len(piece)
            if not self.samples_wanted:
                start, is_open = self._step, self._analyse(self._due_step)
                if self.on_block:
                    self.on_block(start, self._step, False)
                if is_open:
                    yield from self._decide(final=False)

    def flush(self) -> Iterator[Candidate]:
        """End the stream, and yield what was still open."""
        stop = -(-self.samples_seen // STEP_SAMPLES)
        self._audio.write(self.samples_seen, np.zeros(stop * STEP_SAMPLES - self.samples_seen, np.float32))
        if stop > (start := self._step):
            self._analyse(stop)
        if self.on_block:
            self.on_block(start, self._step, True)
        if self._is_open:
            yield from self._decide(final=True)

    def samples(self, span: Span) -> Samples:
        return self._audio.read(span.start * SLOT_SAMPLES, span.stop * SLOT_SAMPLES)

    def levels(self, span: Span) -> NDArray[np.float32]:
        return self._levels.read(*span)

    def mel(self, span: Span) -> NDArray[np.float32]:
        return self._spectrogram.mel(span.start * FRAMES_PER_SLOT, span.stop * FRAMES_PER_SLOT)

    def outputs(self, start: int, stop: int) -> NDArray[np.float32] | None:
        """Return the network's outputs for steps of the latest block, if it ran. Silent steps have zeros."""
        if not self._is_open:
            return None
        active = self._active.read(start * SLOTS_PER_STEP, stop * SLOTS_PER_STEP).reshape(-1, SLOTS_PER_STEP)
        return np.asarray(self._network.outputs(start, stop) * active.max(axis=1, keepdims=True))

    def spare_encoder_call(self) -> Session | None:
        return self._second_stage.spare_call(self._step) if self._second_stage else None

    def room_db(self) -> float:
        """Return the level to measure a laugh against: the floor, unless a noise gate hides it."""
        if self.floor.level_db > DIGITAL_SILENCE_DB:
            return self.floor.level_db
        first = max(0, self._step - _CAPACITY_STEPS)
        return gate_db(self._levels.read(first * SLOTS_PER_STEP, self._step * SLOTS_PER_STEP))

    def features(self, span: Span, settings: CepstralSettings) -> Features:
        """Return a span's cepstral values, from the network's own spectra if the framing is the same."""
        if settings.framing != FRAMING:
            return cepstral_features([self.samples(span)], settings)
        moments = CepstralMoments(settings)
        start, stop = span.start * FRAMES_PER_SLOT + LOOK_BACK_FRAMES, span.stop * FRAMES_PER_SLOT
        block = _BLOCK_STEPS * FRAMES_PER_STEP
        for first in range(start, stop, block):
            moments.add(self._spectrogram.power(first, min(first + block, stop)))
        return moments.result()

    def _analyse(self, stop: int) -> bool:
        """Take in the steps up to `stop`, and return whether there may be anything to decide."""
        start, self._step, self._due_step = self._step, stop, stop + _BLOCK_STEPS
        samples = self._audio.read(start * STEP_SAMPLES, stop * STEP_SAMPLES)
        levels = levels_db(samples)
        # Without the padding at the end of a stream.
        recorded = levels[: self.samples_seen // SLOT_SAMPLES - start * SLOTS_PER_STEP]
        if len(recorded):
            self.floor.add(recorded)
        floor_db = self.floor.level_db if stop > _WARM_UP_STEPS else SILENCE_DB
        active = self._activity.active(samples, levels, floor_db)
        self._levels.write(start * SLOTS_PER_STEP, levels)
        self._active.write(start * SLOTS_PER_STEP, active)
        self._spectrogram.extend(start * FRAMES_PER_STEP, stop * FRAMES_PER_STEP)
        self._network.extend(start, stop)
        self._is_open |= self._activity.has_burst(levels, active)
        if self._is_open:
            self._network.listen(stop)
        if self._front_end > 1:
            self.broadcast.add(
                stop - start, self._network.probabilities(start, stop) if self._is_open else None
            )
        return self._is_open

    def _decide(self, *, final: bool) -> Iterator[Candidate]:
        now = self._step * SLOTS_PER_STEP
        self._settled_slot = max(self._settled_slot, now - MAX_SLOTS - 2 * WINDOW_STEPS * SLOTS_PER_STEP)
        while True:
            origin = self._settled_slot
            laughter = self._laughter(origin, now)
            span = first_span(laughter)
            if span is None:
                # The next window may yet change its mind about the end of this one.
                self._settled_slot = max(origin, now - WINDOW_STEPS * SLOTS_PER_STEP)
                self._is_open = False
                return
            ready = origin + span.stop + GAP_SLOTS + 1
            if self._may_resume(origin + span.stop, now):
                ready += _DOUBT_SLOTS
            if now < ready and not final:
                self._due_step = min(self._due_step, -(-ready // SLOTS_PER_STEP))
                return
            candidate = self._candidate(Span(origin + span.start, origin + span.stop))
            self._settled_slot = max(origin + span.stop, candidate.span.stop)
            yield candidate

    def _may_resume(self, end: int, now: int) -> bool:
        """Return whether a sound that could be another bout broke the silence late in the gap."""
        late, stop = end + GAP_SLOTS - _DOUBT_SLOTS, end + GAP_SLOTS
        if now < stop or self._active.read(end, late).mean() > 0.5:
            return False
        return bool(self._laughter(late, now)[:_DOUBT_SLOTS].max() > _DOUBT_PROBABILITY)

    def _laughter(self, start: int, stop: int) -> NDArray[np.float32]:
        """Return each slot's probability of laughter, which is 0 in silence."""
        first_step, skipped = divmod(start, SLOTS_PER_STEP)
        by_step = self._network.laughter(first_step, stop // SLOTS_PER_STEP)
        return by_step.repeat(SLOTS_PER_STEP)[skipped:] * self._active.read(start, stop)

    def _candidate(self, rough: Span) -> Candidate:
        first, last = edges(self._levels.read(rough.start, self._note_end(rough.stop)), self.floor.level_db)
        start = max(rough.start + first, self._settled_slot)
        span = Span(start, max(start + 1, min(rough.start + last, self.samples_seen // SLOT_SAMPLES)))
        steps = rough.start // SLOTS_PER_STEP, -(-rough.stop // SLOTS_PER_STEP)
        mel = self._spectrogram.mel(span.start * FRAMES_PER_SLOT, span.stop * FRAMES_PER_SLOT)
        outputs, laughter = self._network.outputs(*steps), self._network.laughter(*steps)
        parts = [evidence(outputs, laughter, mel, self._levels.read(*span))]
        if self._front_end > 1:
            parts.append(self._context(*steps))
        if self._second_stage:
            is_long_enough = span.stop - span.start >= MIN_SLOTS
            logits = self._second_stage.logits(laughter, steps[0], self._step) if is_long_enough else None
            # Where the encoder does not run, the small network's logits stand in for its own.
            parts.append(encoder_evidence(outputs[:, : len(HEADS)] if logits is None else logits, laughter))
        return Candidate(span, np.concatenate(parts))

    def _note_end(self, slot: int) -> int:
        """Return the slot at which the last note dies away, if that is within a step of the network's end."""
        if self._front_end == 1:
            return slot
        after = self._active.read(slot, min(slot + SLOTS_PER_STEP + 1, self._step * SLOTS_PER_STEP))
        return slot + int(after.argmin()) if len(after) else slot

    def _context(self, start: int, stop: int) -> NDArray[np.float32]:
        first = max(0, start - CONTEXT_STEPS, self._step - _CAPACITY_STEPS)
        levels = self._levels.read(first * SLOTS_PER_STEP, self._step * SLOTS_PER_STEP)
        heads = self._network.probabilities(first, self._step)
        return np.array(context(heads, levels, start - first, stop - first), np.float32)
