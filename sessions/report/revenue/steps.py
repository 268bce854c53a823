"""The single cells where one step up or down would earn most."""

from ....engine.model.axes import Axes, box_of
from ....engine.model.axes import Table as Levels
from ....engine.model.changes import place_words
from ....engine.model.money import Earnings
from ..blocks import Cell, Depth, Section, Table
from ..figures import COUNT
from .words import MoneyWords

MOST_LISTED = 6


def best_steps(table: Levels, earnings: Earnings, axes: Axes, words: MoneyWords) -> Section:
    gains, sold = earnings.step_gains(table), earnings.room_nights()
    rows: list[list[Cell]] = [
        [
            place_words(box_of(cell), axes),
            COUNT(float(sold[cell])),
            words.gain(float(gains.up[cell])),
            words.gain(float(gains.down[cell])),
        ]
        for cell in gains.best_cells(MOST_LISTED)
    ]
    table_of_steps = Table(("Cell", "Room-nights", "A step up", "A step down"), rows)
    return Section(
        f"Where one step would earn most, {words.period}",
        [table_of_steps] if rows else [],
        Depth.SHORT,
    )
