"""The colour of a price. It runs dark to light, so it reads without colour vision too."""

from functools import cache

from rich.color import blend_rgb
from rich.color_triplet import ColorTriplet
from rich.style import Style

_RAMP = (
    ColorTriplet(59, 76, 140),
    ColorTriplet(44, 122, 157),
    ColorTriplet(52, 163, 141),
    ColorTriplet(148, 196, 96),
    ColorTriplet(247, 216, 84),
)
_DARK, _LIGHT = ColorTriplet(16, 20, 24), ColorTriplet(255, 255, 255)


@cache
def level_colour(level: int, levels: int) -> ColorTriplet:
    position = level / (levels - 1) * (len(_RAMP) - 1)
    low = min(int(position), len(_RAMP) - 2)
    return blend_rgb(_RAMP[low], _RAMP[low + 1], position - low)


def ink_on(colour: ColorTriplet) -> ColorTriplet:
    return _DARK if 0.3 * colour.red + 0.59 * colour.green + 0.11 * colour.blue > 120 else _LIGHT


@cache
def cell_style(level: int, levels: int) -> Style:
    colour = level_colour(level, levels)
    return Style(color=ink_on(colour).hex, bgcolor=colour.hex)


@cache
def bar_style(level: int, levels: int) -> Style:
    """Drawn toward mid grey, so that both ends show on dark and light backgrounds."""
    grey = ColorTriplet(150, 150, 150)
    return Style(color=blend_rgb(level_colour(level, levels), grey, 0.25).hex)
