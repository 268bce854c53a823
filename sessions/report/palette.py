"""The colours of prices and of money. Prices run from dark to light, so they read in grey too."""

from functools import cache

type Colour = tuple[int, int, int]

_RAMP = ((59, 76, 140), (44, 122, 157), (52, 163, 141), (148, 196, 96), (247, 216, 84))
MONEY_COLOURS = (
    (236, 120, 60),
    (246, 176, 128),
    (250, 222, 198),
    (236, 238, 241),
    (206, 228, 244),
    (150, 196, 232),
    (86, 156, 214),
)
"""The seven shades of money, from the largest losses to the largest wins."""
_DARK, _LIGHT = (16, 20, 24), (255, 255, 255)


def blend(colour: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (int(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue


def hex_code(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


@cache
def level_colour(level: int, levels: int) -> Colour:
    position = level / (levels - 1) * (len(_RAMP) - 1)
    low = min(int(position), len(_RAMP) - 2)
    return blend(_RAMP[low], _RAMP[low + 1], position - low)


def ink_on(colour: Colour) -> Colour:
    """Dark or light text, whichever is easier to read on `colour`."""
    red, green, blue = colour
    return _DARK if 0.3 * red + 0.59 * green + 0.11 * blue > 120 else _LIGHT
