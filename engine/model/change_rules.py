"""Rules on how far a repair may stray from its start table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Mask
from ..errors import PatchError
from ..text import plural
from .axes import Axes, Box, Table, inversions, rectangle
from .changes import few_edits, place_words, without
from .price_limits import NO_LIMITS, PriceLimits


@dataclass(frozen=True, eq=False)
class Rules:
    """The limits that a session puts on its tables, all measured from the start table."""

    axes: Axes
    start: Table
    from_grid: bool
    """Whether the start table is somebody's own, so that a repair should leave its sound parts."""
    max_changes: int | None
    """The most rectangles in which a table may differ from the start, as `few_edits` counts."""
    max_shift: int | None
    """The most levels by which any cell may differ from the start table."""
    kept: Mask
    """The cells that must stay as they are in the start table."""
    max_edits: int | None = None
    """The most edits that one patch may be written with. `read_patch` enforces it."""
    price_limits: PriceLimits = NO_LIMITS

    def keeping(self, box: Box, keep: bool = True) -> Self:
        """Return these rules with a rectangle's cells kept, or freed if `keep` is False."""
        kept = self.kept.copy()
        kept[rectangle(box)] = keep
        kept.flags.writeable = False
        return replace(self, kept=kept)

    @cached_property
    def keep(self) -> list[Box]:
        """The kept cells, as rectangles."""
        marks = self.kept.astype(np.uint8)
        return [e.spans(self.axes) for e in few_edits(self.axes.constant(0), marks, self.axes)]

    @cached_property
    def binding(self) -> bool:
        """Whether there is any rule that a table could break."""
        return bool(self.max_changes or self.max_shift or self.kept.any() or self.price_limits)

    @cached_property
    def bounds(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each cell's lowest and highest allowed level. A limit on prices wins over other rules."""
        reach = (self.max_shift or self.axes.levels) * ~self.kept
        lowest, highest = self.price_limits.levels(self.axes)
        low, high = self.start - reach, self.start + reach
        return low.clip(lowest, highest), high.clip(lowest, highest)

    @cached_property
    def base(self) -> Table:
        """The start table, brought within the limits on prices. Taking a change back leads here."""
        levels = self.start.clip(*self.price_limits.levels(self.axes))
        return self.axes.table(levels.astype(np.uint8).tobytes())

    def breach(self, table: Table) -> str:
        """Say which rule a table breaks, or return an empty string if it breaks none."""
        if not self.binding:
            return ""
        low, high = self.bounds
        if (outside := (table < low) | (table > high)).any():
            t, o, m = np.argwhere(outside)[0].tolist()
            place = place_words(((t, t), (o, o), (m, m)), self.axes)
            if broken := self.price_limits.broken_by(self.axes.prices[table[t, o, m]], m):
                return f"{broken} ({place})."
            if self.kept[t, o, m]:
                return f"it moves a cell that must be kept ({place})."
            most = plural(self.max_shift or 0, "step")
            return f"it moves a price over {most} from the start table, the max-shift ({place})."
        if self.max_changes and (count := self.count(table)) > self.max_changes:
            return f"it makes {count} changes in all, and max-changes is {self.max_changes}."
        return ""

    def check(self, table: Table) -> None:
        """Raise `PatchError` if a table breaks a rule."""
        if breach := self.breach(table):
            raise PatchError(f"the patch breaks a rule: {breach}")

    def count(self, table: Table) -> int:
        """Count the rectangles in which a table differs from the start table."""
        return len(few_edits(self.start, table, self.axes))

    def new_inversions(self, table: Table) -> Mask:
        """Mark the cells where the price falls as the hotel fills, but did not at the start."""
        return inversions(table) & ~inversions(self.start)

    def nearest(self, table: Table) -> Table:
        """Bring a table within the rules. If it has too many changes, the largest ones stay."""
        if not self.binding:
            return table
        axes, start = self.axes, self.start
        table = axes.table(table.clip(*self.bounds).astype(np.uint8).tobytes())
        while self.max_changes and len(edits := few_edits(start, table, axes)) > self.max_changes:
            edits.sort(key=lambda e: -abs(e.shift) * start[rectangle(e.spans(axes))].size)
            before = table
            for edit in edits[self.max_changes :]:
                table = without(edit, self.base, table, axes)
            if (table == before).all():  # Limits on prices force the changes that were to go.
                return self.base
        return table

    @cached_property
    def words(self) -> str:
        """The rules in a sentence, or an empty string if there are none."""
        places = "; ".join(place_words(box, self.axes) for box in self.keep)
        parts = (
            self.max_changes and f"at most {plural(self.max_changes, 'change')} (rectangles)",
            self.max_shift and f"at most {plural(self.max_shift, 'step')} from the start table",
            *self.price_limits.words(self.axes),
            places and f"keep {places}",
            self.max_edits and f"at most {plural(self.max_edits, 'edit')} in a patch",
        )
        return f"Rules: {'; '.join(part for part in parts if part)}." if any(parts) else ""
