"""Which values may be averaged, or set against each other's baseline."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import astuple

from laughline.data.records import SeriesKey
from laughline.data.sounds import SoundKind, sound_named
from laughline.data.visits import TaskResult
from laughline.data.wording import source_label, speech_label

RowT = TypeVar("RowT", bound=SeriesKey | TaskResult)
# Levodopa works for about three hours, and changes the voice while it does.
BEFORE, AFTER = "before", "after"
_DOSES = {
    "under_1h": AFTER,
    "1_to_3h": AFTER,
    "3_to_6h": BEFORE,
    "over_6h": BEFORE,
    "on": AFTER,
    "off": BEFORE,
}
_series_key = attrgetter(*SeriesKey.__struct_fields__)


class Pool(SeriesKey, frozen=True, kw_only=True):
    """A series, narrowed by what else sets one guided check apart from another."""

    dose: str = ""  # `before` or `after`, where the person said
    language: str = ""
    text: str = ""
    check: str = ""  # takes with no person named pool with nothing

    @property
    def is_guided(self) -> bool:
        return self.source not in ("microphone", "replay")

    @property
    def sound(self) -> SoundKind:
        return sound_named(self.kind)

    @property
    def task(self) -> str:
        """The task that a speech model's cut-off must have been set for."""
        return "talk" if self.source == "microphone" else self.source

    @property
    def label(self) -> str:
        spoken = speech_label(self.language, self.text)
        return (
            source_label(self)
            + (f" ({spoken})" if spoken else "")
            + (f" {self.dose} a dose" if self.dose else "")
        )


def dose_of(check: TaskResult) -> str:
    """Return BEFORE or AFTER, or nothing where the person did not say."""
    return _DOSES.get(check.medication or "", "")


def pooled(rows: Iterable[RowT], *, by_model: bool = False, by_dose: bool = False) -> dict[Pool, list[RowT]]:
    """Group rows by their pool. A check's measures need no model, and have the dose as a covariate."""
    groups: dict[tuple[str, ...], list[RowT]] = defaultdict(list)
    for row in rows:
        key = _series_key(row) if isinstance(row, SeriesKey) else _check_key(row, by_model, by_dose)
        groups[key].append(row)
    return {Pool(**dict(zip(Pool.__struct_fields__, key, strict=False))): own for key, own in groups.items()}


def _check_key(check: TaskResult, by_model: bool, by_dose: bool) -> tuple[str, ...]:
    pool = Pool(
        kind=check.sound.name,
        subject=check.pseudonym or "",
        source=check.kind,
        microphone=check.microphone,
        detector="",
        model=(check.model or "") if by_model else "",
        dose=dose_of(check) if by_dose else "",
        language=check.language,
        text=check.text,
        check="" if check.pseudonym else check.id,
    )
    return astuple(pool)
