"""Drive the console with Textual's Pilot."""

import asyncio
import re
from contextlib import asynccontextmanager
from pathlib import Path

from textual import events
from textual.app import App
from textual.geometry import Size

from repair_console.tui.console.app import RepairConsole
from repair_console.tui.console.screens.base import textual_keys
from repair_console.tui.console.seat_app import SeatConsole
from repair_console.tui.console.workbench.bench import Bench
from repair_console.tui.console.workbench.revenue_view import RevenueView
from repair_console.tui.settings import Settings

TICK = 0.002
"""The seconds for which a waiting test lets the app and its worker run."""


def screenshot(app, **options):
    """An SVG that fetches no font."""
    return re.sub(r"@font-face \{.*?\}\s*", "", App.export_screenshot(app, **options), flags=re.S)


class Operator:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def session(self):
        return self.app.controller._session

    @property
    def state(self):
        return self.session.state

    @property
    def screen_name(self):
        return type(self.app.screen).__name__

    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def _tick(self):
        """Pilot's pause waits for the app to answer, which one that is quitting may never do."""
        await (asyncio.sleep if self.app._exit else self.pilot.pause)(TICK)

    async def until(self, condition):
        """Wait for something to appear. A screen is blank as it opens, so absence proves little."""
        async with asyncio.timeout(60):
            await self._tick()
            while not condition():
                await self._tick()

    @property
    def _unpainted(self):
        return self.app.screen._callbacks or self.app.screen._layout_required

    @property
    def _working(self):
        """Whether a thread is loading the kernels, doing a job, pricing, or completing a path."""
        app = self.app
        goals = [screen.goal for screen in app.screen_stack if isinstance(screen, Bench)]
        pricing = any(goal.pricing for goal in goals if isinstance(goal, RevenueView))
        return not app.warm or app.worker.busy or pricing or bool(app.workers)

    @property
    def _busy(self):
        app = self.app
        if not app.screen_stack:
            return False
        return self._working or app.input_waiting or self._unpainted or app.animator._animations

    async def settle(self):
        """Wait until no thread has anything to do, and what they did has reached the screen."""
        idle = 0
        while idle < 2:
            async with asyncio.timeout(60):  # A pause would send a message to every widget.
                while self._working:
                    await asyncio.sleep(TICK)
            await self.until(lambda: self.app.warm)
            idle = 0 if self._busy else idle + 1

    async def press(self, *keys):
        """Pilot's own `press` would wait 40 ms or more after each key, for the process to idle."""
        for key in keys:
            name = textual_keys(key).partition(",")[0] if len(key) == 1 and key != "," else key
            character = " " if key == "space" else key if len(key) == 1 else None
            event = events.Key("comma" if key == "," else name, character)
            event.set_sender(self.app)
            self.app.post_message(event)
            await self.settle()

    async def resize(self, width, height):
        """Pilot's own `resize_terminal` would wait for the process to idle, as its `press` does."""
        self.app._driver._size = size = Size(width, height)
        self.app.post_message(events.Resize(size, size))
        await self.until(lambda: self.app.screen.outer_size == size and not self._unpainted)

    async def type(self, text):
        self.app.focused.insert_text_at_cursor(text)
        await self.settle()

    async def patch(self, text):
        await self.press(":")
        await self.type(text)
        await self.press("enter")


@asynccontextmanager
async def console(path=None, editor=None, size=(80, 24), seat=None, **settings):
    if seat:
        app = SeatConsole(Settings(**settings), Path(path), seat)
    else:
        app = RepairConsole(Settings(**settings), path and Path(path), editor)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            operator = Operator(pilot)
            await operator.settle()
            yield operator
            # A real quit stops taking callbacks before it removes the screens. `run_test` does the
            # reverse, so a late answer from a thread could redraw a screen that is half gone.
            app.exit()
            await asyncio.wait([app._task], timeout=60)
    finally:
        app.wind_down(patience=30)
