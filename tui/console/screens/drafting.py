"""The half of the workbench where a person looks, selects and drafts. It records nothing."""

from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label, Static

from ....engine.errors import PatchError
from ....engine.model.axes import Table
from ....engine.model.patch import apply_patch
from ....engine.model.patch_text import read_patch, spans_text
from ....engine.text import one_line, plain, plural
from ..controller import Controller
from ..widgets.board import Board
from ..widgets.key_bar import KeyBar
from ..widgets.picture import Picture, picture_of
from ..widgets.table_view import TableView
from .base import Page
from .inspector import Inspector
from .proposal import proposal_screen


class Drafting(Page[None]):
    AUTO_FOCUS = ""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self.editing = False
        """The draft stands in for the waiting proposal."""
        self.comparing = False
        self._unmarked: int | None = None
        self.message: Text | None = None
        self.board = Board(controller.session.axes)
        self.draft = Input(compact=True, select_on_focus=False)
        self.status = Static(classes="title")

    def compose(self) -> ComposeResult:
        yield self.status
        yield self.board
        yield Horizontal(Label("›"), self.draft, id="entry")
        yield KeyBar()

    def on_mount(self) -> None:
        self.draft.placeholder = (
            f"press {self.key('patch')} to type a patch, like {self._example()}"
        )

    def _example(self) -> str:
        axes = self.controller.session.axes
        return f"{spans_text(axes.regions[-1].spans, axes)} +1".strip()

    @property
    def table(self) -> TableView:
        return self.board.table

    def picture(self) -> Picture:
        """The waiting proposal if there is one, and otherwise the current table."""
        state = self.controller.session.state
        pending = state.pending
        entry = self.controller.latest if pending is None else state.archive.candidates[pending]
        shown = state.current if pending is None else pending
        comparing = self.comparing != (pending is not None)
        session = self.controller.session
        picture = picture_of(session, shown, state.evaluations, entry, comparing=comparing)
        return replace(picture, base=None) if shown == self._unmarked != pending else picture

    def _base(self) -> int:
        return self.controller.session.state.hand_parent(self.editing)

    def _preview(self, text: str) -> Table:
        session = self.controller.session
        base = session.state.archive.table(self._base())
        return apply_patch(base, read_patch(text, base, session.axes), session.axes)

    def draft_is_valid(self) -> bool:
        try:
            self._preview(self.draft.value)
        except PatchError:
            return False
        return True

    def draft_picture(self) -> tuple[Picture, Text]:
        """The draft's effect on the table, which is free, with the diagnostics from before it."""
        session = self.controller.session
        picture = picture_of(session, self._base(), session.state.evaluations, None)
        try:
            table = self._preview(self.draft.value)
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
        self.editing &= bool(text)
        self.message = None
        self.redraw()

    def on_input_changed(self, event: Input.Changed) -> None:
        self.message = None
        if event.value != plain(event.value):  # pasted
            self.set_draft(plain(event.value))
        self.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw()

    def _nudge(self, by: int) -> None:
        """Add a step to the draft's last edit if that is the selection's, or else start one."""
        where = spans_text(self.table.selection, self.controller.session.axes)
        edits = [edit.strip() for edit in self.draft.value.split(";") if edit.strip()]
        place, _, shift = (edits[-1] if edits else "").rpartition(" ")
        if place == where and shift[:1] in ("+", "-") and shift[1:].isdecimal():
            edits.pop()
            by += int(shift[:9])
        if abs(by) < self.controller.session.axes.levels:
            self.set_draft("; ".join(edits + [f"{where} {by:+d}".strip()] * bool(by)))

    def action_raise(self) -> None:
        self._nudge(1)

    def action_lower(self) -> None:
        self._nudge(-1)

    def action_patch(self) -> None:
        self.set_focus(self.draft)

    def action_discard(self) -> None:
        if not self.draft.value and not self.focused:
            self.table.move(0, 0)
            self._unmarked = self.controller.session.state.current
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
        order, here = self.picture().report.worst_first, self.board.region_number
        whole = self.table.selection == self.controller.session.axes.regions[here].spans
        self.board.select_region(order[(order.index(here) + 1) % len(order) if whole else 0])

    def action_inspect(self) -> None:
        def chosen(region: int | None) -> None:
            if region is not None:
                self.board.select_region(region)

        self.app.push_screen(Inspector(self.picture(), self.board.region_number), chosen)

    def action_before(self) -> None:
        self.comparing = not self.comparing
        self.redraw()

    def action_traffic(self) -> None:
        if self.controller.session.header.cell_traffic:
            self.table.toggle_shading()
        else:
            self.notify("Cell traffic is withheld here. It is chosen when a session starts.")

    def action_exchange(self) -> None:
        if entry := self.controller.latest:
            self.app.push_screen(proposal_screen(entry, self.controller.session.axes))

    def editor_name(self) -> str:
        return one_line(self.controller.editor, 24) + " (shuffled)" * self.controller.shuffled
