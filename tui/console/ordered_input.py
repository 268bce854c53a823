"""Keys that arrive in one burst act as if they had been typed one by one."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from textual import events
from textual.app import App

PATIENCE_SECONDS = 0.5
"""The longest wait for one widget, which may be closing and never answer."""


async def _reached(schedule: Callable[[Callable[[], None]], bool]) -> None:
    done = asyncio.Event()
    if schedule(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), PATIENCE_SECONDS)


class OrderedInputApp(App[None]):
    """Textual routes a key while the one before it is still opening or closing a screen.

    Here each waits until the last has passed through every queue on its way, and until a new
    screen has been laid out.
    """

    def __init__(self) -> None:
        super().__init__()
        self._inputs: deque[events.Event] = deque()
        self._settling: asyncio.Task[None] | None = None
        self._laid_out: object = None

    @property
    def input_waiting(self) -> bool:
        return bool(self._inputs or self._settling)

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.InputEvent | events.Paste) or event.is_forwarded:
            await super().on_event(event)
            return
        self._inputs.append(event)
        if not self._settling:
            await self._next_input()

    async def _next_input(self) -> None:
        self._settling = None
        while self._inputs and self.screen is self._laid_out:
            event = self._inputs.popleft()
            await super().on_event(event)
            if not isinstance(event, events.MouseMove):
                break
        else:
            if not self._inputs:
                return
        self._settling = asyncio.create_task(self._settle())

    async def _settle(self) -> None:
        for _ in range(2):  # the event on its way up, and then the message that it caused
            if self.screen_stack:
                for node in (self.focused or self.screen).ancestors_with_self:
                    await _reached(node.call_later)
        if self.screen_stack and (screen := self.screen) is not self._laid_out:
            await _reached(screen.call_after_refresh)
            self._laid_out = screen if screen.is_mounted else None
        self.call_later(self._next_input)
