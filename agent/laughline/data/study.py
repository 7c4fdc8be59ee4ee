"""A study's features. They can identify a voice, so only training reads them."""

from typing import Annotated

from msgspec import Meta, Struct

from laughline.data.fields import Count, Name, Value, WholeMoment
from laughline.data.problems import laugh_problem
from laughline.data.records import Withdrawal


class StudyEvent(Struct, frozen=True, kw_only=True):
    """One laugh or take in the check of a person who consented to a study."""

    check_id: Name  # its TaskResult's
    number: Count  # its place in that check
    pseudonym: Name
    at: WholeMoment  # the check's
    # It outlives withdrawals dated before this, since its person joined again. No clock decides that.
    rejoined: WholeMoment = 0
    measures: Annotated[dict[Name, Value | None], Meta(max_length=1000)]
    features: Annotated[dict[Name, list[float]], Meta(max_length=16)]  # a laugh's by bank, or else by kind

    def is_covered_by(self, withdrawal: Withdrawal) -> bool:
        return withdrawal.pseudonym == self.pseudonym and withdrawal.at >= self.rejoined

    @property
    def is_unfit_laugh(self) -> bool:
        """Whether it is one of the short, faint or clipped laughs that release 0.1.0 stored."""
        duration_s, level_db = self.measures.get("duration_s"), self.measures.get("level_db")
        if duration_s is None or level_db is None:
            return False
        return laugh_problem(duration_s, level_db, self.measures.get("clipped_share") or 0) is not None
