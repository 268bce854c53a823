"""Put the repaired prices into the workbook that the start grid came from."""

from collections.abc import Sequence
from contextlib import suppress

from ...engine.files.grids.sheets import Place
from ...engine.model.layout import Cell
from .grid_sheets import GridSheet, Mark
from .xlsx.book import Book
from .xlsx.formulas import settle_formulas
from .xlsx.old_sheet import OldSheet


def write_prices(book: Book, grids: Sequence[GridSheet]) -> dict[tuple[str, Place], str]:
    """Change and mark the prices that differ.

    It returns each formula that a price cell gave up, by the name of its grid and its place.
    """
    sheets = {grid.name: book.sheet_read_as(grid.name) for grid in grids if grid.marks}
    prices = {sheets[grid.name].name: grid.marks for grid in grids if grid.marks}
    changed = {sheets[grid.name].name: grid.changed for grid in grids if grid.changed}
    if not changed:
        return {}
    given_up = settle_formulas(book, prices, changed)
    for grid in (grid for grid in grids if grid.changed):
        sheet = sheets[grid.name]
        _split_merged_prices(sheet, grid)
        for place in sorted(grid.changed - _behind_merges(sheet, grid)):
            written = grid.rows[place[0]][place[1]]
            sheet.write(place, _value(written, grid.marks[place], sheet.holds_text(place)))
            sheet.mark(place, book.styles)
    grid_names = {sheet.name: name for name, sheet in sheets.items()}
    return {(grid_names[sheet], place): text for (sheet, place), text in given_up.items()}


def _split_merged_prices(sheet: OldSheet, grid: GridSheet) -> None:
    """A merged cell can hold only one price, so it is split if its parts now differ."""
    for area in sheet.merged(grid.marks):
        places = [place for place in grid.marks if area.holds(place)]
        if len({grid.rows[row][column] for row, column in places}) > 1:
            sheet.unmerge(area, places)


def _behind_merges(sheet: OldSheet, grid: GridSheet) -> set[Place]:
    """The changed cells that only show the first cell of a merged area."""
    return {
        place
        for area in sheet.merged(grid.changed)
        for place in grid.changed
        if area.holds(place) and place != (area.top, area.left)
    }


def _value(written: Cell, mark: Mark, was_text: bool) -> str | float:
    """A cell that held a number gets a number, so that "+15%" becomes 0.15 in its own format."""
    if isinstance(written, str) and not was_text:
        with suppress(ValueError):
            number = float(written.removesuffix("%").replace(",", "."))
            return round(number / 100, 10) if written.endswith("%") else number
        return written if mark.price is None else mark.price
    return "" if written is None else written
