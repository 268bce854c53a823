"""The three kinds of chart that a report can hold, and the scales that their renderers share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .figures import COUNT, Figure, Unit


@dataclass(frozen=True)
class Axis:
    label: str = ""
    unit: Unit | None = None
    """How the ticks are written. By default they are plain numbers."""
    log: bool = False
    """Whether the axis is logarithmic in one plus the value, so that it can start at zero."""
    reverse: bool = False
    """Whether the values fall along the axis, as the days before a night do."""
    reach: float = 0
    """A value that the axis includes besides the data and zero, such as 1 for a full hotel."""


@dataclass(frozen=True)
class Scale:
    """Where values fall along an axis that runs from `low` to `high`."""

    low: float
    high: float
    axis: Axis = Axis()

    @classmethod
    def spanning(cls, values: Sequence[float], axis: Axis) -> Scale:
        low, high = min(0, axis.reach, *values), max(0, axis.reach, *values)
        return cls(low, high if high > low else low + 1, axis)

    def widened(self) -> Scale:
        """The same scale, made longer so that it starts and ends on a tick."""
        step = self._step
        first, last = math.floor(self.low / step + 1e-9), math.ceil(self.high / step - 1e-9)
        return Scale(step * first, step * last, self.axis)

    @property
    def _step(self) -> float:
        rough = (self.high - self.low) / 5
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
        return max(step, 1) if self.axis.unit == COUNT else step

    def position(self, value: float) -> float:
        """How far along the axis `value` lies, from 0 to 1."""
        stretch = math.log1p if self.axis.log else float
        share = stretch(value - self.low) / stretch(self.high - self.low)
        return 1 - share if self.axis.reverse else share

    def value_at(self, position: float) -> float:
        share, length = 1 - position if self.axis.reverse else position, self.high - self.low
        return self.low + (
            math.expm1(share * math.log1p(length)) if self.axis.log else share * length
        )

    def ticks(self) -> list[float]:
        if self.axis.log:
            return [0, *(10**power for power in range(len(str(int(self.high)))))]
        step = self._step
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [step * number for number in range(first, last + 1)]

    def label(self, value: float) -> str:
        if self.axis.unit:
            return self.axis.unit.text(value)
        return f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z.3g}"


@dataclass(frozen=True)
class IntervalChart:
    """A row for each name, with a dot at its value and a line over its range. Zero is marked."""

    title: str
    rows: Mapping[str, Figure]
    note: str = ""
    margin: float = 0
    """The half-width of a shaded band around zero."""

    @cached_property
    def spans(self) -> dict[str, tuple[float, float, float]]:
        """The low end, the value and the high end of each row that has a value."""
        return {
            name: (
                figure.value if figure.low is None else figure.low,
                figure.value,
                figure.value if figure.high is None else figure.high,
            )
            for name, figure in self.rows.items()
            if figure.value is not None
        }

    @cached_property
    def scale(self) -> Scale:
        ends = [*span for span in self.spans.values()]
        return Scale.spanning([-self.margin, self.margin, *ends], Axis())


@dataclass(frozen=True)
class Line:
    """A line through the points `(x[i], y[i])`, with a band from `low` to `high` if given."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class LineChart:
    """Panels of lines that share their axes. Lines of one name look alike in every panel."""

    title: str
    panels: Mapping[str, Sequence[Line]]
    """The lines under each panel's title. A chart of one panel may leave that title empty."""
    x: Axis = Axis()
    y: Axis = Axis()
    note: str = ""
    steps: bool = False
    """Whether a line keeps its value until its next point, as "the best so far" does."""
    captions: Mapping[str, str] = field(default_factory=dict)
    """Text under a panel's title, such as a season's dates."""

    @cached_property
    def _lines(self) -> list[Line]:
        return [*lines for lines in self.panels.values()]

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(line.name for line in self._lines))

    @cached_property
    def x_scale(self) -> Scale:
        return Scale.spanning([*line.x for line in self._lines], self.x)

    @cached_property
    def y_scale(self) -> Scale:
        values = [y for line in self._lines for y in (*line.y, *line.low, *line.high)]
        return Scale.spanning(values, self.y).widened()


@dataclass(frozen=True)
class MixChart:
    """How often each price is charged, under each of several tables."""

    title: str
    prices: Sequence[str]
    mixes: Mapping[str, Sequence[float]]
    """For each name, a share for each price. A name's shares add up to 1."""
    note: str = ""
