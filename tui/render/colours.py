"""The styles of prices in the terminal."""

from functools import cache

from rich.style import Style

from ...sessions.report.palette import blend, hex_code, ink_on, level_colour


@cache
def cell_style(level: int, levels: int) -> Style:
    colour = level_colour(level, levels)
    return Style(color=hex_code(ink_on(colour)), bgcolor=hex_code(colour))


@cache
def bar_style(level: int, levels: int) -> Style:
    """A price's colour, mixed with grey so that it shows on dark and light backgrounds alike."""
    return Style(color=hex_code(blend(level_colour(level, levels), (150, 150, 150), 0.25)))
