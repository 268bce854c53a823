"""The half of the workbench where a person looks, selects and drafts. It records nothing."""

from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label, Static

from ....engine.errors import PatchError
from ....engine.model.axes import Table
from ....engine.model.patch import apply_patch
from ....engine.model.patch_text import example, read_patch
from ....engine.model.rectangle_text import spans_text
from ....engine.text import plain, plural
from ....sessions.summary import grid_notes
from ..snapshot import Picture, Snapshot
from ..widgets.board import BOARD_HELP, Board
from ..widgets.key_bar import KeyBar
from ..widgets.patch_line import PatchLine
from ..widgets.table_view import TableView
from .base import Page
from .inspector import Inspector
from .proposal import proposal_screen


class Drafting(Page[None]):
    AUTO_FOCUS = ""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.snapshot = snapshot
        """All that the screen knows of the session."""
        self.edited: int | None = None
        """The proposal that the draft began as."""
        self.comparing = False
        self._unmarked: int | None = None
        self._toured: tuple[int, int] | None = None
        """The candidate whose worst regions are being visited, and how far down the list."""
        self.message: Text | None = None
        self.board = Board(snapshot.axes)
        self.draft = PatchLine()
        self.status = Static(classes="title")

    def compose(self) -> ComposeResult:
        yield self.status
        yield self.board
        yield Horizontal(Label("›"), self.draft, id="entry")
        yield KeyBar()

    def on_mount(self) -> None:
        like = example(self.snapshot.axes)
        self.draft.placeholder = f"press {self.key('patch')} to type a patch, like {like}"

    def help_text(self) -> Sequence[str]:
        read = " ".join([*grid_notes(self.snapshot.conditions), self.snapshot.rules.words]).strip()
        return [read, *BOARD_HELP] if read else BOARD_HELP

    @property
    def table(self) -> TableView:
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

    def _preview(self) -> Table:
        base, axes = self._base().table, self.snapshot.axes
        patch = read_patch(self.draft.value, base, axes, self.snapshot.rules.max_edits)
        table = apply_patch(base, patch, axes)
        self.snapshot.rules.check(table)
        return table

    def draft_is_valid(self) -> bool:
        try:
            self._preview()
        except PatchError:
            return False
        return True

    def draft_picture(self) -> tuple[Picture, Text]:
        """The draft's effect on the table, which is free, with the diagnostics from before it."""
        picture = self._base()
        try:
            table = self._preview()
        except PatchError as error:
            return picture, Text(f"✗ {plain(str(error))}", "red")
        cells = plural(int((table != picture.table).sum()), "cell")
        caption = Text.assemble(
            ("Draft", "bold"), f" changes {cells}. Its effect is not known until you evaluate it."
        )
        return replace(picture, table=table, base=picture.table), caption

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

    def action_region(self) -> None:
        self.board.select_region(self.board.region_number)

    def action_worst(self) -> None:
        picture, place = self.snapshot.shown, 0
        order = picture.report.worst_first
        if self._toured and self._toured[0] == picture.candidate:
            last = picture.axes.regions[order[self._toured[1]]]
            place = (self._toured[1] + 1) % len(order) if self.table.selection == last.spans else 0
        self._toured = picture.candidate, place
        self.board.select_region(order[place])

    def action_inspect(self) -> None:
        def chosen(region: int | None) -> None:
            if region is not None:
                self.board.select_region(region)

        self.app.push_screen(Inspector(self.picture(), self.board.region_number), chosen)

    def action_before(self) -> None:
        self.comparing = not self.comparing
        self.redraw()

    def action_exchange(self) -> None:
        if entry := self.snapshot.latest:
            self.app.push_screen(proposal_screen(entry, self.snapshot.axes))
