"""What a terminal would show for the bytes that a program has written to it."""

import pyte


class Emulator:
    """Append to `raw`. It is emulated only when `text` is asked for."""

    def __init__(self, width, height):
        self.raw = b""
        self.screen = pyte.Screen(width, height)
        self._stream = pyte.ByteStream(self.screen)
        self._emulated = 0

    def text(self):
        self._stream.feed(self.raw[self._emulated :])
        self._emulated = len(self.raw)
        # pyte's own `display` measures the width of every character, which is ten times as slow.
        lines = (self.screen.buffer[y] for y in range(self.screen.lines))
        columns = range(self.screen.columns)
        return "\n".join("".join([line[x].data for x in columns]) for line in lines)
