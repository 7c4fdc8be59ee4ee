"""Gives the enrolled residents their own laughs and talk. Only a home with a voice print loads this."""

import zlib
from collections.abc import Sequence

from laughline.audio import SAMPLE_RATE
from laughline.data.scores import Observation
from laughline.data.voices import VoicePrint
from laughline.detect import SLOT_S, SLOTS_PER_STEP, STEP_SAMPLES
from laughline.detect.bouts import Span
from laughline.detect.segmenter import Segmenter
from laughline.detect.speaker import Matcher, VoiceEncoder
from laughline.detect.talk import Stretch, TalkFinder
from laughline.screening.everyday import RoomLevels, TalkSampler


class Residents:
    """Tells whose each laugh and stretch of talk is.

    Talk is measured only with consent, and timed without it only if `times_everyone`.
    """

    def __init__(
        self,
        segmenter: Segmenter,
        encoder: VoiceEncoder,
        prints: Sequence[VoicePrint],
        *,
        times_everyone: bool,
    ) -> None:
        self.encoder, self._segmenter = encoder, segmenter
        self._laughs, self._speech = Matcher(encoder, prints, "laugh"), Matcher(encoder, prints, "speech")
        agreed = {each.pseudonym for each in prints if each.everyday_speech}
        self.laughing = self._laughs.people  # who is listened for
        self._people_code = f"{zlib.crc32(' '.join(sorted(self.laughing)).encode()):08x}"
        self._backend_codes = [encoder.laugh_backend.id] if encoder.laugh_backend else []
        self.talking = [each for each in self._speech.people if times_everyone or each in agreed]
        self._samplers = {each: TalkSampler() for each in self.talking if not times_everyone}
        self._finder = TalkFinder(segmenter, encoder, self._observe)
        self._room = RoomLevels()
        self._stretches: list[Observation] = []
        segmenter.on_block = self._add_block if self.talking else None

    def whose_laugh(self, span: Span) -> str:
        return self._laughs.whose(self.encoder.embed(self._segmenter.mel(span))) if self.laughing else ""

    def series_codes(self, subject: str) -> list[str]:
        """Return what decides which sounds are a person's, or the room's, besides the models."""
        if not subject:
            return [self._people_code, *self._backend_codes]
        backend = self.encoder.speech_backend
        if backend and subject in self._speech.encoded and subject in self.talking:
            return [*self._backend_codes, backend.id]  # so that a renewed print does not read as more talk
        return self._backend_codes

    def take_stretches(self) -> list[Observation]:
        stretches, self._stretches = self._stretches, []
        return stretches

    def reset(self) -> None:
        self._finder.reset()
        self._room.reset()
        self._stretches = []

    def _add_block(self, start: int, stop: int, is_last: bool) -> None:
        for sampler in self._samplers.values():
            sampler.wait((stop - start) * STEP_SAMPLES / SAMPLE_RATE)
        self._room.add(self._segmenter.levels(Span(start * SLOTS_PER_STEP, stop * SLOTS_PER_STEP)))
        self._finder.add(start, stop, is_last)

    def _observe(self, stretch: Stretch) -> None:
        encoded = None
        if self._speech.needs_encoder(stretch.embedding):
            talk, encoder = stretch.talk(self._segmenter), self._segmenter.spare_encoder_call()
            encoded = self.encoder.embed_stretch(encoder, talk, stretch.nearness)
        if (subject := self._speech.whose(stretch.embedding, encoded)) not in self.talking:
            return
        if self._speech.nearest(stretch.own) != subject:  # another resident has taken over unnoticed
            return
        sampler = self._samplers.get(subject)
        measures = {}
        if sampler and self._room.is_quiet_behind(self._segmenter.levels(stretch.span)):
            measures = sampler.measure(self._segmenter.samples(stretch.span))
        start, end = (round(slot * SLOT_S, 2) for slot in stretch.span)
        self._stretches.append(
            Observation(kind="speech", measures=measures, subject=subject, start=start, end=end)
        )
