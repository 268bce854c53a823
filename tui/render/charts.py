"""The workbench's small charts: bars for a price mix, and the area under a search's curve."""

from bisect import bisect_right
from collections.abc import Sequence

from rich.text import Text

from ...engine.model.bands import split
from ...sessions.store.ranking import Curve
from .colours import bar_style

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def bar_cell(value: float, row: int, height: int) -> str:
    """The character that a bar for a value from 0 to 1 has on `row`, counted from the top."""
    # An eighth is left free, so that a full bar does not run into the one above.
    eighths = max(round(value * (height * 8 - 1)), value >= 0.01)
    return _EIGHTHS[min(max(eighths - (height - 1 - row) * 8, 0), 8)]


def histogram(mix: Sequence[float], width: int, height: int = 1) -> list[Text]:
    """A bar for each price, in its colour. If `width` is too small, neighbours share a bar."""
    bins = split(len(mix), min(width, len(mix)))
    thickness = width // len(bins)
    solid = thickness - (thickness > 2)
    lines = []
    for row in range(height):
        line = Text()
        for first, last in bins:
            cell = bar_cell(sum(mix[first : last + 1]), row, height)
            if cell == " " and row == height - 1:
                line.append("·".center(solid).ljust(thickness), "dim")
            else:
                line.append((cell * solid).ljust(thickness), bar_style(first, len(mix)))
        line.pad_right(width - thickness * len(bins))
        lines.append(line)
    return lines


def _at(curve: Curve, evaluations: float) -> float:
    return curve[bisect_right(curve, evaluations, key=lambda point: point[0]) - 1][1]


def area(curve: Curve, evaluations: int, width: int, height: int = 1) -> list[str]:
    """The rows of a chart of the lowest mismatch so far, against evaluations on a log axis."""
    top = curve[0][1] or 1
    reached = ((evaluations + 2) ** (x / width) - 1 for x in range(1, width))
    values = [_at(curve, min(count, evaluations)) / top for count in (*reached, evaluations)]
    return ["".join(bar_cell(value, row, height) for value in values) for row in range(height)]
