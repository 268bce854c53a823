"""How a seat's console talks to the server: textual-serve's packets, and one more.

The server sends the packet `attach` whenever a tab connects.
"""

import json
import sys

from textual import events, messages
from textual.drivers.web_driver import WebDriver
from textual_serve.app_service import AppService

_SCREEN_SET_UP = "\x1b[?1049h\x1b[?25l"
"""Switch to the alternate screen, and hide the cursor."""


def send_packet(packet: dict[str, object]) -> None:
    """Send the server a packet when the console, and so its driver, has already stopped."""
    sys.stdout.buffer.write(AppService.encode_packet(b"M", json.dumps(packet).encode()))
    sys.stdout.buffer.flush()


class SeatDriver(WebDriver):
    """Textual's web driver, for a console that outlives its tab but never its server."""

    def start_application_mode(self) -> None:
        super().start_application_mode()
        # Textual begins without focus, and would ignore Enter until Tab was pressed.
        self._app.call_later(self._app.post_message, events.AppFocus())

    def run_input_thread(self) -> None:
        super().run_input_thread()
        self._app.post_message(messages.ExitApp())  # the input ends when the server is killed

    def write(self, data: str) -> None:
        try:
            super().write(data)
        except BrokenPipeError:
            self._app.post_message(messages.ExitApp())

    def on_meta(self, packet_type: str, payload: dict[str, object]) -> None:
        if packet_type == "attach":
            self._app.call_later(self._draw_afresh)
        else:
            super().on_meta(packet_type, payload)

    def _draw_afresh(self) -> None:
        """A new tab has an empty terminal, which knows nothing of what the last one was sent."""
        self.write(_SCREEN_SET_UP)
        self._enable_mouse_support()
        self._enable_bracketed_paste()
        self._app.post_message(events.AppFocus())
        self._app.refresh(layout=True)
