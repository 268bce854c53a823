"""The workbench's small charts: bars for a price mix, and the area under a search's curve."""

from bisect import bisect_right
from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from ...engine.model.bands import split
from ...sessions.store.ranking import Curve
from .colours import bar_style

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_DIM = Style(dim=True)


def _bar(value: float, height: int) -> str:
    """The characters of a bar for a value from 0 to 1, from the top down."""
    # An eighth is left free, so that a full bar does not run into the one above.
    full, eighths = divmod(max(round(value * (height * 8 - 1)), value >= 0.01), 8)
    return (_EIGHTHS[eighths] + "█" * full).rjust(height)[-height:]


def histogram_cells(mix: Sequence[float], width: int, height: int = 1) -> list[list[Segment]]:
    """A bar for each price, in its colour. If `width` is too small, neighbours share a bar."""
    bins = split(len(mix), min(width, len(mix)))
    thickness = width // len(bins)
    solid = thickness - (thickness > 2)
    bars = [(_bar(sum(mix[a : b + 1]), height), bar_style(a, len(mix))) for a, b in bins]
    empty = Segment("·".center(solid).ljust(thickness), _DIM)
    rest = Segment(" " * (width - thickness * len(bins)))
    return [
        [
            *(
                empty
                if bar[row] == " " and row == height - 1
                else Segment((bar[row] * solid).ljust(thickness), style)
                for bar, style in bars
            ),
            rest,
        ]
        for row in range(height)
    ]


def histogram(mix: Sequence[float], width: int, height: int = 1) -> list[Text]:
    """The same bars, as lines of text."""
    lines = histogram_cells(mix, width, height)
    return [Text.assemble(*((text, style or "") for text, style, _ in line)) for line in lines]


def area(curve: Curve, evaluations: int, width: int, height: int = 1) -> list[str]:
    """The rows of a chart of the lowest mismatch so far, against evaluations on a log axis."""
    top = curve[0][1] or 1
    reached = (min((evaluations + 2) ** (x / width) - 1, evaluations) for x in range(1, width))
    counts = [count for count, _ in curve]
    values = [curve[bisect_right(counts, count) - 1][1] / top for count in (*reached, evaluations)]
    bars = {value: _bar(value, height) for value in set(values)}
    return ["".join(row) for row in zip(*map(bars.__getitem__, values), strict=True)]
