"""Read the tables in a web page or an XML spreadsheet, which some systems save as .xls."""

from html.parser import HTMLParser

_MOST_COLUMNS = 16_384


class _Tables(HTMLParser):
    """Collects cells from either format, as they differ only in the names of their tags."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[tuple[str, list[list[str]]]] = []
        self._row: list[str] = []
        self._name = ""
        self._in_cell = False
        self._spanned = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.removeprefix("ss:")
        given = {name.removeprefix("ss:"): value or "" for name, value in attrs}
        if tag == "worksheet":
            self._name = given.get("name", "")
        elif tag == "table":
            self.tables.append((self._name or f"table {len(self.tables) + 1}", []))
        elif tag in ("tr", "row") and self.tables:
            self._row, self._in_cell, self._spanned = [], False, 0
            self.tables[-1][1].append(self._row)
        elif tag in ("td", "th", "cell"):
            place = max(len(self._row) + self._spanned + 1, _number(given.get("index", "")))
            self._row += [""] * (min(place, _MOST_COLUMNS) - len(self._row))
            across = _number(given.get("mergeacross", ""))
            self._spanned = max(across, _number(given.get("colspan", "")) - 1)
            self._in_cell = True
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag.removeprefix("ss:") in ("td", "th", "cell", "tr", "row", "table"):
            self._in_cell = False

    def handle_data(self, data: str) -> None:
        if self._in_cell:
            self._row[-1] += data


def _number(text: str) -> int:
    return int(text[:6]) if text.isdecimal() else 0


def tables_in(markup: str) -> list[tuple[str, list[list[str]]]]:
    """Return the name and the rows of each table."""
    parser = _Tables()
    parser.feed(markup)
    parser.close()
    return parser.tables
