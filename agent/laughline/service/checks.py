"""Guided checks, as the listener sees them."""

from laughline.audio import Samples
from laughline.audio.microphone import Microphone
from laughline.errors import InputError
from laughline.service.clock import Clock, Now
from laughline.service.control import Message
from laughline.service.ear import Ear
from laughline.service.health import Condition
from laughline.settings import Settings


class GuidedChecks:
    def __init__(self, settings: Settings, ear: Ear, microphone: Microphone, clock: Clock) -> None:
        self.is_active = False  # while true, the microphone is open and all audio comes to `hear`

    def handle(self, request: Message, condition: Condition) -> Message:
        """Answer a control request whose command starts with `check`."""
        raise InputError("guided checks are not available")

    def hear(self, samples: Samples, condition: Condition) -> None:
        """Take the next 16 kHz samples."""

    def turn(self, now: Now) -> None:
        """Called at each turn of the loop, with or without audio."""

    def interrupt(self, why: str) -> None:
        """The stream broke: muted, microphone_dead, overrun, erased or not_running."""
