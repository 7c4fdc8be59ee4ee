"""What crosses the control socket during a check: requests in, and levels, prompts and outcomes out."""

from typing import Literal

from msgspec import Struct

from laughline.data.visits import Medication

Cancellation = Literal["cancelled", "discarded", "left", "someone_else", "closed"]
Stop = Cancellation | Literal["muted", "microphone_dead", "erased", "not_running", "not_saved", "lost"]
PrintNews = Literal["learnt", "waiting", "mismatched", "alike"]


class View(Struct, frozen=True, kw_only=True):
    """What the page is to show of a check. It holds no name, audio, measure or score."""

    id: str = ""  # also the stored visit's
    pseudonym: str = ""
    stage: str  # names the screen: a task's own, or stopping, saving, done or stopped
    waits: bool = False  # for an answer, and would never move on by itself
    level: float = 0  # from 0, the room, to 1, a strong voice
    progress: float = 0  # of a timed stage, from 0 to 1
    seconds_left: int = 0
    count: int = 0  # good takes, or laughs
    wanted: int = 0
    posed: bool = False
    retry: str | None = None  # why the last attempt must be made again
    was_soft: bool = False  # the last attempt was kept, without the measures that the room would spoil
    can_keep: bool = False  # some part is finished, for a person who is asked whether to stop
    stop: Stop | None = None
    saved: list[str] = []  # the kinds of result
    voice_print: PrintNews | None = None


class Recollection(Struct, frozen=True):
    """What the home screen needs to know of checks."""

    can_hear: bool = True  # well enough to try one
    was_cut_short: bool = False  # lately, with nobody there to be told
    was_kept: bool = False


class Start(Struct, tag_field="command", tag="check_start"):
    pseudonym: str
    medication: Medication
    language: str = ""
    is_spoken: bool = False  # whether the page says its instructions aloud


class Look(Struct, tag_field="command", tag="check_look"):
    """Asks for the `View`, which also tells the listener that the page is still open."""

    id: str


class Act(Struct, tag_field="command", tag="check_act"):
    id: str
    action: str


class Cancel(Struct, tag_field="command", tag="check_cancel"):
    id: str
    why: Cancellation = "cancelled"


class Recall(Struct, tag_field="command", tag="check_recall"):
    """Asks for the `Recollection`."""


CheckRequest = Start | Look | Act | Cancel | Recall
