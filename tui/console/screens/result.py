"""The audit's result: its conclusion, and the tabs that explain it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.console import Group
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from ....audit.metrics import METRICS
from ....engine.errors import RepairError
from ....engine.text import plain
from ....sessions.report.likeness.closeness import BASELINES
from ....sessions.report.likeness.fixes import FIXES
from ....sessions.report.likeness.money import MONEY
from ...render.report import SectionsView
from ..controller import Controller
from ..host import LeaveSession, OpenSession
from ..result_tabs import FIXES_TAB, MONEY_MAP, TABS, Explained
from ..snapshot import Snapshot
from ..widgets.document import Document
from ..widgets.key_bar import KeyBar
from ..widgets.money_map import MoneyMap
from .base import Page, bindings_for

_READING = "Every table met the same guests, whom no editor had seen. Ranges are 95% intervals."
_READING_MONEY = (
    "Your real reservations were played again under the new prices, in eight cases for what they "
    "cannot tell. Each range is meant to hold the truth nine times in ten. The search saw two "
    "weeks in three, so the weeks held back show whether its changes were more than luck."
)


class ResultScreen(Page[None]):
    PLACE = "result"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)

    AUTO_FOCUS = ""

    def __init__(
        self,
        snapshot: Snapshot,
        controller: Controller,
        *,
        export: Callable[[], object],
        replay: Callable[[], object],
    ) -> None:
        super().__init__()
        self._snapshot, self._controller = snapshot, controller
        self._names = TABS[snapshot.conditions.goal]
        self._export, self._replay = export, replay
        self._why: Explained | None = None
        self._waiting = Text("Working it out…", "italic")
        self._tab, self._chosen = self._names[0], 0
        """How many of the fixes a new session would take."""
        self._tabs, self._body = Static(id="tabs"), Document()
        self._money = MoneyMap(snapshot.shown)
        self._page = VerticalScroll(self._body, classes="page", can_focus=False)

    def compose(self) -> ComposeResult:
        snapshot = self._snapshot
        about = f" · {snapshot.conditions.scenario} · table #{snapshot.current} · {snapshot.spent}"
        if snapshot.conditions.goal == "revenue":
            about = f" · {self._controller.report.title} · {self._controller.report.subtitle}"
        yield Static(Text.assemble(("Audit result", "bold"), about), classes="title")
        yield self._tabs
        yield self._page
        yield self._money
        yield KeyBar()

    def on_mount(self) -> None:
        def explained(why: Explained) -> None:
            self._why, self._chosen = why, why.fixes
            if self.is_attached:
                if why.why:
                    self._money.show(why.why)
                if self._tab != self._names[0]:
                    self._show()

        def failed(error: RepairError) -> None:
            self._waiting = Text(plain(str(error)), "bold red")
            if self.is_attached:
                self._show()

        self._show()
        self.call_after_refresh(self.console.later, self._controller.explain, explained, failed)

    def _show(self) -> None:
        tab, why = self._tab, self._why
        names = (
            Text(
                f" {each} ",
                Style(reverse=each == tab, bold=each == tab, meta={"@click": f"screen.tab({n})"}),
            )
            for n, each in enumerate(self._names)
        )
        self._tabs.update(Text(" ").join(names))
        self._money.display = tab == MONEY_MAP and why is not None
        self._page.display = not self._money.display
        if tab == self._names[0]:
            self._body.show(SectionsView(self._controller.report.shown()))
        elif not why:
            self._body.show(self._waiting)
        elif tab == FIXES_TAB:
            taken = f"the first {self._chosen} of these" if self._chosen else "no fix"
            offer = f"\n{self.key('carry')} starts a new session from this table, with {taken}."
            self._body.show(Group(SectionsView(why.sections[tab]), Text(offer, "bold")))
        elif tab != MONEY_MAP:
            self._body.show(SectionsView(why.sections[tab]))
        own: dict[str, list[str | tuple[str, str]]] = {
            MONEY_MAP: [("←↑↓→", "Cell")],
            FIXES_TAB: ["carry", ("←→", "Fewer, more")],
        }
        keys = own.get(tab, [("↑↓", "Scroll")])
        self.show_keys(
            "next_tab", *keys, "export", ("close", "Table"), "replay", "sessions", "quit", "help"
        )

    def action_tab(self, number: int) -> None:
        self._tab = self._names[number % len(self._names)]
        self._page.scroll_home(animate=False)
        self._show()

    def action_next_tab(self) -> None:
        self.action_tab(self._names.index(self._tab) + 1)

    def action_previous_tab(self) -> None:
        self.action_tab(self._names.index(self._tab) - 1)

    def _move(self, right: int, up: int) -> None:
        if self._money.display:
            self._money.table.move(right, up)
        elif right and self._tab == FIXES_TAB and self._why:
            self._chosen = min(max(self._chosen + right, 0), self._why.fixes)
            self._show()
        else:
            self._page.scroll_relative(y=-up, animate=False, immediate=True)

    def action_left(self) -> None:
        self._move(-1, 0)

    def action_right(self) -> None:
        self._move(1, 0)

    def action_up(self) -> None:
        self._move(0, 1)

    def action_down(self) -> None:
        self._move(0, -1)

    def on_key(self, event: events.Key) -> None:
        page = self._page
        paging = {
            "pageup": page.scroll_page_up,
            "pagedown": page.scroll_page_down,
            "home": page.scroll_home,
            "end": page.scroll_end,
        }
        if event.key in paging:
            paging[event.key](animate=False)

    def action_carry(self) -> None:
        if self._tab == FIXES_TAB and self._why and self.is_active:
            self._why, self._waiting = None, Text("Starting the next session…", "italic")
            self._show()
            host = self.console

            def opened(path: Path) -> None:
                host.post_message(OpenSession(path, host.complain))

            host.later(partial(self._controller.carry_on, self._chosen), opened)

    def help_text(self) -> Sequence[str]:
        if self._snapshot.conditions.goal == "revenue":
            return [_READING_MONEY]
        metrics = "\n".join(f"{metric.title}: {metric.meaning}." for metric in METRICS.values())
        sold_out = "Sold out: the share of nights that end full."
        return [f"{_READING} {BASELINES}", f"{metrics}\n{sold_out}", MONEY, FIXES]

    def action_export(self) -> None:
        self._export()

    def action_replay(self) -> None:
        self._replay()

    def action_sessions(self) -> None:
        self.post_message(LeaveSession())
