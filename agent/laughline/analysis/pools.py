"""Which values may be averaged, or set against each other's baseline."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from laughline.data.records import SeriesKey, key_fields
from laughline.data.sounds import SoundKind, sound_named
from laughline.data.visits import TaskResult
from laughline.data.wording import source_label

RowT = TypeVar("RowT", bound=SeriesKey | TaskResult)
# Levodopa works for about three hours, and changes the voice while it does.
_DOSES = {"under_1h": "after", "1_to_3h": "after", "3_to_6h": "before", "over_6h": "before"}


class Pool(SeriesKey, frozen=True, kw_only=True):
    """A series, narrowed by what else sets one guided check apart from another."""

    dose: str = ""  # `before` or `after`, where the person said
    language: str = ""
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
        return source_label(self) + (f" {self.dose} a dose" if self.dose else "")


def pool_of(row: SeriesKey | TaskResult, *, by_model: bool = False) -> Pool:
    """Return a row's pool. A check's measures need no model, so only its score is pooled `by_model`."""
    if isinstance(row, SeriesKey):
        return Pool(**key_fields(row))
    return Pool(
        kind=row.sound.name,
        subject=row.pseudonym or "",
        source=row.kind,
        microphone=row.microphone,
        detector="",
        model=(row.model or "") if by_model else "",
        dose=_DOSES.get(row.medication or "", ""),
        language=row.language,
        check="" if row.pseudonym else row.id,
    )


def pooled(rows: Iterable[RowT], *, by_model: bool = False) -> dict[Pool, list[RowT]]:
    pools: dict[Pool, list[RowT]] = defaultdict(list)
    for row in rows:
        pools[pool_of(row, by_model=by_model)].append(row)
    return dict(pools)
