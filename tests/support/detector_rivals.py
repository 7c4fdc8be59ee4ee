"""Laughline behind YAMNet's interface: hear a sound once, then give its episodes at any threshold."""

from msgspec import structs

from laughline.audio import Samples
from laughline.detect.detector import Decision, LaughDetector, load_detector
from tests.support.yamnet import Hearing


class Laughline:
    name = "Laughline"

    def __init__(self) -> None:
        self._decisions: list[Decision] = []
        model = load_detector()
        self.threshold = model.card.threshold
        # With no threshold of its own, it tells a crowd from a person in every candidate.
        model.card = structs.replace(model.card, threshold=0)
        self._detector = LaughDetector(model, on_decision=self._decisions.append)

    def hear(self, samples: Samples) -> Hearing:
        self._decisions.clear()
        self._detector.push(samples)
        self._detector.flush()
        kept = [decision for decision in self._decisions if decision.verdict == "laugh"]
        return lambda threshold: [(d.start, d.end) for d in kept if d.laugh_probability >= threshold]
