"""Tables of text, drawn for the terminal."""

from rich import box
from rich.table import Table
from rich.text import Text

from ...engine.text import plain
from ...sessions.export.tables import TextTable


def draw_table(figures: TextTable, width: int) -> list[Table]:
    """The table in as many pieces as `width` needs, each with the first column."""
    lines = [figures.columns, *figures.rows]
    widths = [
        min(26, max(len(part) for line in lines for part in line[column].split("\n"))) + 2
        for column in range(len(figures.columns))
    ]
    pieces: list[list[int]] = [[0]]
    for column in range(1, len(widths)):
        if len(pieces[-1]) > 1 and sum(widths[c] for c in [*pieces[-1], column]) > width + 2:
            pieces.append([0])
        pieces[-1].append(column)
    tables: list[Table] = []
    for piece in pieces:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        if not tables and figures.title:
            table.title, table.title_justify = Text(figures.title, "bold"), "left"
            table.min_width = min(len(figures.title), width, 76)
        for column in piece:
            heading = Text(plain(figures.columns[column]))
            table.add_column(
                heading, justify="right" if column else "left", overflow="fold", max_width=26
            )
        for row in figures.rows:
            cells = [plain(row[column]).partition("\n") for column in piece]
            table.add_row(*(Text.assemble(a, b, (c, "dim")) for a, b, c in cells))
        tables.append(table)
    return tables
