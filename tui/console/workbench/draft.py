"""The patch that a person is typing or nudging. Nothing here is recorded, or costs any budget."""

from textual.widgets import Input

from ....engine.errors import PatchError
from ....engine.model.axes import Axes, Table
from ....engine.model.patch import Patch, apply_patch
from ....engine.model.patch_text import read_patch
from ..snapshot import Picture, Snapshot
from ..widgets.patch_line import PatchLine


class Draft:
    def __init__(self) -> None:
        self.line = PatchLine()
        self.began_as: int | None = None
        """The number of the proposal that the draft began as, if it began as one."""

    @property
    def text(self) -> str:
        return self.line.value

    def replace(self, text: str) -> None:
        with self.line.prevent(Input.Changed):
            self.line.value = text
        self.line.cursor_position = len(text)
        if not text:
            self.began_as = None

    def replaces_proposal(self, snapshot: Snapshot) -> bool:
        """Say whether the draft stands in for the proposal that is waiting for a decision."""
        return self.began_as is not None and self.began_as == snapshot.pending

    def base(self, snapshot: Snapshot) -> Picture:
        """Give the picture of the table that the draft would be applied to."""
        return snapshot.edit_base if self.replaces_proposal(snapshot) else snapshot.hand_base

    def preview(self, snapshot: Snapshot) -> tuple[Patch, Table]:
        """Give the draft's patch and the table that it would make, or raise `PatchError`."""
        base, axes = self.base(snapshot).table, snapshot.axes
        patch = read_patch(self.text, base, axes, snapshot.rules.max_edits)
        table = apply_patch(base, patch, axes)
        snapshot.rules.check(table)
        return patch, table

    def is_valid(self, snapshot: Snapshot) -> bool:
        try:
            self.preview(snapshot)
        except PatchError:
            return False
        return True

    def nudged(self, where: str, steps: int, axes: Axes) -> str | None:
        """Give the text with the cells `where` moved by `steps`, or None if that is off the ladder.

        The steps are added to the last edit if it has the same cells, so "days 0-2 +1" nudged up
        becomes "days 0-2 +2". Otherwise they become a new edit.
        """
        edits = [edit.strip() for edit in self.text.split(";") if edit.strip()]
        place, _, shift = (edits[-1] if edits else "").rpartition(" ")
        if place == where and shift[:1] in ("+", "-") and shift[1:].isdecimal():
            edits.pop()
            steps += int(shift[:9])
        if abs(steps) >= axes.levels:
            return None
        return "; ".join([*edits, f"{where} {steps:+d}".strip()] if steps else edits)
