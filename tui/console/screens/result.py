"""The audit's result: its conclusion, and the tabs that explain it."""

from collections.abc import Callable, Sequence
from enum import StrEnum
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

from ....audit.conclusion import Conclusion
from ....audit.result import METRICS
from ....engine.errors import RepairError
from ....engine.text import plain
from ....sessions.report.likeness.benchmark import benchmark
from ....sessions.report.likeness.closeness import BASELINES
from ....sessions.report.likeness.facts import Why
from ....sessions.report.likeness.fixes import FIXES, fixes
from ....sessions.report.likeness.money import MONEY
from ....sessions.report.likeness.pace import pace
from ....sessions.report.likeness.stress import stress
from ...render.report import SectionsView
from ..controller import Controller
from ..host import LeaveSession, OpenSession
from ..snapshot import Snapshot
from ..widgets.key_bar import KeyBar
from ..widgets.money_map import MoneyMap
from .base import Page, bindings_for

_READING = "Every table met the same guests, whom no editor had seen. Ranges are 95% intervals."


class Tab(StrEnum):
    CONCLUSION = "Conclusion"
    MONEY = "Money"
    BENCHMARK = "Benchmark"
    PACE = "Pace"
    FIXES = "Fixes"
    STRESS = "Stress"


_SECTIONS = {Tab.BENCHMARK: benchmark, Tab.PACE: pace, Tab.STRESS: stress}


class ResultScreen(Page[None]):
    PLACE = "result"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)

    AUTO_FOCUS = ""

    def __init__(
        self,
        snapshot: Snapshot,
        conclusion: Conclusion,
        controller: Controller,
        *,
        export: Callable[[], object],
        replay: Callable[[], object],
    ) -> None:
        super().__init__()
        self._snapshot, self._conclusion, self._controller = snapshot, conclusion, controller
        self._export, self._replay = export, replay
        self._why: Why | None = None
        self._waiting = Text("Working it out…", "italic")
        self._tab, self._chosen = Tab.CONCLUSION, 0
        """How many of the fixes a new session would take."""
        self._tabs, self._body, self._money = Static(id="tabs"), Static(), MoneyMap(snapshot.shown)
        self._page = VerticalScroll(self._body, classes="page", can_focus=False)

    def compose(self) -> ComposeResult:
        snapshot = self._snapshot
        about = (
            f" · {snapshot.conditions.scenario} · candidate {snapshot.current} · {snapshot.spent}"
        )
        yield Static(Text.assemble(("Audit result", "bold"), about), classes="title")
        yield self._tabs
        yield self._page
        yield self._money
        yield KeyBar()

    def on_mount(self) -> None:
        def explained(why: Why) -> None:
            self._why, self._chosen = why, len(why.found.fixes)
            if self.is_attached:
                self._money.show(why)
                if self._tab is not Tab.CONCLUSION:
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
                Style(reverse=each is tab, bold=each is tab, meta={"@click": f"screen.tab({n})"}),
            )
            for n, each in enumerate(Tab)
        )
        self._tabs.update(Text(" ").join(names))
        self._money.display = tab is Tab.MONEY and why is not None
        self._page.display = not self._money.display
        if tab is Tab.CONCLUSION:
            self._body.update(SectionsView(self._controller.report.shown()))
        elif not why:
            self._body.update(self._waiting)
        elif tab is Tab.FIXES:
            taken = f"the first {self._chosen} of these" if self._chosen else "no fix"
            offer = f"\n{self.key('carry')} starts a new session from this table, with {taken}."
            self._body.update(Group(SectionsView([fixes(why)]), Text(offer, "bold")))
        elif tab is not Tab.MONEY:
            self._body.update(SectionsView([_SECTIONS[tab](why)]))
        own: dict[Tab, list[str | tuple[str, str]]] = {
            Tab.MONEY: [("←↑↓→", "Cell")],
            Tab.FIXES: ["carry", ("←→", "Fewer, more")],
        }
        keys = own.get(tab, [("↑↓", "Scroll")])
        self.show_keys(
            "next_tab", *keys, "export", ("close", "Table"), "replay", "sessions", "quit", "help"
        )

    def action_tab(self, number: int) -> None:
        self._tab = list(Tab)[number % len(Tab)]
        self._page.scroll_home(animate=False)
        self._show()

    def action_next_tab(self) -> None:
        self.action_tab(list(Tab).index(self._tab) + 1)

    def action_previous_tab(self) -> None:
        self.action_tab(list(Tab).index(self._tab) - 1)

    def _move(self, right: int, up: int) -> None:
        if self._money.display:
            self._money.table.move(right, up)
        elif right and self._tab is Tab.FIXES and self._why:
            self._chosen = min(max(self._chosen + right, 0), len(self._why.found.fixes))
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
        if self._tab is Tab.FIXES and self._why and self.is_active:
            self._why, self._waiting = None, Text("Starting the next session…", "italic")
            self._show()
            host = self.console

            def opened(path: Path) -> None:
                host.post_message(OpenSession(path, host.complain))

            host.later(partial(self._controller.carry_on, self._chosen), opened)

    def help_text(self) -> Sequence[str]:
        metrics = "\n".join(f"{metric.title}: {metric.meaning}." for metric in METRICS.values())
        sold_out = "Sold out: the share of nights that end full."
        return [f"{_READING} {BASELINES}", f"{metrics}\n{sold_out}", MONEY, FIXES]

    def action_export(self) -> None:
        self._export()

    def action_replay(self) -> None:
        self._replay()

    def action_sessions(self) -> None:
        self.post_message(LeaveSession())
