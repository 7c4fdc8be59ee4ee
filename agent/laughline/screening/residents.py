"""Gives the enrolled residents their own laughs and talk. Only a home with a voice print loads this."""

import zlib
from collections.abc import Sequence

from laughline.audio import SAMPLE_RATE
from laughline.data.scores import Observation
from laughline.data.voices import VoicePrint
from laughline.detect import SLOT_S, STEP_SAMPLES
from laughline.detect.bouts import Span
from laughline.detect.segmenter import Segmenter
from laughline.detect.speaker import Matcher, VoiceEncoder
from laughline.detect.talk import Stretch, TalkFinder
from laughline.screening.everyday import TalkSampler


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
        self._stretches: list[Observation] = []
        segmenter.on_block = self._add_block if self.talking else None

    def whose_laugh(self, span: Span) -> str:
        return self._laughs.whose(self.encoder.embed(self._segmenter.mel(span))) if self.laughing else ""

    def series_codes(self, subject: str) -> list[str]:
        """Return what decides which laughs are a person's, or the room's, besides the models."""
        return self._backend_codes if subject else [self._people_code, *self._backend_codes]

    def take_stretches(self) -> list[Observation]:
        stretches, self._stretches = self._stretches, []
        return stretches

    def reset(self) -> None:
        self._finder.reset()
        self._stretches = []

    def _add_block(self, start: int, stop: int, is_last: bool) -> None:
        for sampler in self._samplers.values():
            sampler.wait((stop - start) * STEP_SAMPLES / SAMPLE_RATE)
        self._finder.add(start, stop, is_last)

    def _observe(self, stretch: Stretch) -> None:
        if (subject := self._speech.whose(stretch.embedding)) not in self.talking:
            return
        if self._speech.nearest(stretch.own) != subject:  # another resident has taken over unnoticed
            return
        sampler = self._samplers.get(subject)
        measures = sampler.measure(self._segmenter.samples(stretch.span)) if sampler else {}
        start, end = (round(slot * SLOT_S, 2) for slot in stretch.span)
        self._stretches.append(
            Observation(kind="speech", measures=measures, subject=subject, start=start, end=end)
        )
