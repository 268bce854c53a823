"""The half of the workbench where a person looks, selects and drafts. It records nothing."""

from dataclasses import replace
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

from ....engine.errors import PatchError
from ....engine.model.axes import Table
from ....engine.model.patch import Patch, apply_patch
from ....engine.model.patch_text import example, read_patch
from ....engine.model.rectangle_text import spans_text
from ....engine.text import plain
from ..snapshot import Picture, Snapshot
from ..widgets.board import Board
from ..widgets.cell_cursor import CellCursor
from ..widgets.key_bar import KeyBar
from ..widgets.painted import TextLines
from ..widgets.patch_line import PatchLine
from ..widgets.revenue_board import RevenueBoard
from .base import Page
from .proposal import proposal_screen

AnyBoard = TypeVar("AnyBoard", bound=Board | RevenueBoard)


class Drafting(Page[None], Generic[AnyBoard]):
    AUTO_FOCUS = ""

    def __init__(self, snapshot: Snapshot, board: AnyBoard) -> None:
        super().__init__()
        self.snapshot = snapshot
        """All that the screen knows of the session."""
        self.edited: int | None = None
        """The proposal that the draft began as."""
        self.comparing = False
        self._unmarked: int | None = None
        self.message: Text | None = None
        self.board = board
        self.draft = PatchLine()
        self.status = TextLines(classes="title")

    def compose(self) -> ComposeResult:
        yield self.status
        yield self.board
        yield Horizontal(Label("›"), self.draft, id="entry")
        yield KeyBar()

    def on_mount(self) -> None:
        like = example(self.snapshot.axes)
        self.draft.placeholder = f"press {self.key('patch')} to type a patch, like {like}"

    @property
    def table(self) -> CellCursor:
        return self.board.table

    @property
    def editing(self) -> bool:
        """Whether the draft stands in for the waiting proposal."""
        return self.edited is not None and self.edited == self.snapshot.pending

    def picture(self) -> Picture:
        shown, waiting = self.snapshot.shown, self.snapshot.pending is not None
        unmarked = shown.candidate == self._unmarked and not waiting
        return replace(
            shown,
            base=None if unmarked else shown.base,
            comparing=self.comparing != waiting and shown.before is not None,
        )

    def _base(self) -> Picture:
        return self.snapshot.edit_base if self.editing else self.snapshot.hand_base

    def _preview(self) -> tuple[Patch, Table]:
        base, axes = self._base().table, self.snapshot.axes
        patch = read_patch(self.draft.value, base, axes, self.snapshot.rules.max_edits)
        table = apply_patch(base, patch, axes)
        self.snapshot.rules.check(table)
        return patch, table

    def draft_is_valid(self) -> bool:
        try:
            self._preview()
        except PatchError:
            return False
        return True

    def draft_picture(self) -> tuple[Picture, Text]:
        """The table as the draft would leave it, which costs nothing, and what to say of it."""
        picture = self._base()
        try:
            patch, table = self._preview()
        except PatchError as error:
            return picture, Text(f"✗ {plain(str(error))}", "red")
        drafted = replace(picture, table=table, base=picture.table)
        return drafted, self.draft_caption(patch, table, picture.table)

    def draft_caption(self, patch: Patch, table: Table, base: Table) -> Text:
        raise NotImplementedError

    def say(self, text: str, style: str = "") -> None:
        self.message = Text(plain(text), style)
        self.redraw()

    def draft_in_the_way(self) -> bool:
        if self.draft.value:
            self.say(f"Evaluate your draft first, or discard it with {self.key('discard')}.")
        return bool(self.draft.value)

    def set_draft(self, text: str) -> None:
        with self.draft.prevent(Input.Changed):
            self.draft.value = text
        self.draft.cursor_position = len(text)
        self.edited = self.edited if text else None
        self.message = None
        self.redraw()

    def on_input_changed(self, event: Input.Changed) -> None:
        self.message = None
        self.edited = self.edited if event.value else None
        if event.value != plain(event.value):
            self.set_draft(plain(event.value))
        self.redraw()

    def on_paste(self, event: events.Paste) -> None:
        if not self.draft.disabled:
            self.set_focus(self.draft)
            self.draft.paste(event.text)

    def on_descendant_focus(self) -> None:
        self.redraw()

    def _nudge(self, by: int) -> None:
        """Add a step to the draft's last edit if that is the selection's, or else start one."""
        where = spans_text(self.table.selection, self.snapshot.axes)
        edits = [edit.strip() for edit in self.draft.value.split(";") if edit.strip()]
        place, _, shift = (edits[-1] if edits else "").rpartition(" ")
        if place == where and shift[:1] in ("+", "-") and shift[1:].isdecimal():
            edits.pop()
            by += int(shift[:9])
        if abs(by) < self.snapshot.axes.levels:
            self.set_draft("; ".join([*edits, f"{where} {by:+d}".strip()] if by else edits))

    def action_raise(self) -> None:
        self._nudge(1)

    def action_lower(self) -> None:
        self._nudge(-1)

    def action_patch(self) -> None:
        self.set_focus(self.draft)

    def action_discard(self) -> None:
        if not self.draft.value and not self.focused:
            self.table.move(0, 0)
            self._unmarked = self.snapshot.current
        elif not self.focused:
            self.set_draft("")
        self.set_focus(None)
        self.redraw()

    def action_left(self) -> None:
        self.table.move(-1, 0)

    def action_right(self) -> None:
        self.table.move(1, 0)

    def action_up(self) -> None:
        self.table.move(0, 1)

    def action_down(self) -> None:
        self.table.move(0, -1)

    def action_select_left(self) -> None:
        self.table.move(-1, 0, stretch=True)

    def action_select_right(self) -> None:
        self.table.move(1, 0, stretch=True)

    def action_select_up(self) -> None:
        self.table.move(0, 1, stretch=True)

    def action_select_down(self) -> None:
        self.table.move(0, -1, stretch=True)

    def action_exchange(self) -> None:
        if entry := self.snapshot.latest:
            self.app.push_screen(proposal_screen(entry, self.snapshot.axes))
