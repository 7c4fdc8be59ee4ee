"""The guided tasks, by the names that `data.sounds.TASKS` and the settings give them."""

from laughline.device.checks.task import GuidedTask
from laughline.device.checks.tasks.laughs import LaughsTask
from laughline.device.checks.tasks.reading import ReadingTask
from laughline.device.checks.tasks.syllables import SyllablesTask
from laughline.device.checks.tasks.talk import TalkTask
from laughline.device.checks.tasks.vowel import VowelTask

GUIDED_TASKS: dict[str, type[GuidedTask]] = {
    "vowel": VowelTask,
    "reading": ReadingTask,
    "laughs": LaughsTask,
    "syllables": SyllablesTask,
    "talk": TalkTask,
}
