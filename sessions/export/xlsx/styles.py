"""A workbook's table of cell formats, to which ours are added after the user's own."""

from copy import deepcopy

from lxml import etree

from ...report.sheets import Look
from .package import MAIN, Node, child, ordered_child, remove

PLAIN_STYLES = (
    f'<styleSheet xmlns="{MAIN}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font>'
    '</fonts><fills count="2"><fill><patternFill patternType="none"/></fill><fill>'
    '<patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_LISTS = ("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs")
_FONT_PARTS = ("b", "i", "strike", "condense", "extend", "outline", "shadow", "u", "vertAlign")
_MARKS = {"FFE699": "yellow", "A9E5BB": "green", "F8C4DC": "pink", "B7DDF7": "blue"}
_BUILT_IN_FORMATS = {"General": 0, "@": 49}
_FIRST_CUSTOM_FORMAT = 164


class Styles:
    def __init__(self, root: Node) -> None:
        self._root = root
        self._looks: dict[Look, int] = {}
        self._texts: dict[Look, int] = {}
        self._marked: dict[int, int] = {}
        used = {colour.get("rgb", "")[-6:].upper() for colour in root.iter("{*}fgColor")}
        self._mark = next((code for code in _MARKS if code not in used), next(iter(_MARKS)))

    @property
    def mark_name(self) -> str:
        """The colour of a changed cell: yellow, unless the workbook already uses that yellow."""
        return _MARKS[self._mark]

    def of(self, look: Look) -> int:
        """The number of a format for a cell on one of our own sheets."""
        if look not in self._looks:
            self._looks[look] = self._add_look(look)
        return self._looks[look]

    def of_text(self, look: Look) -> int:
        """The same, for a cell that is formatted as text."""
        if look not in self._texts:
            self._texts[look] = self.of(look._replace(number_format="@"))
        return self._texts[look]

    def marked(self, number: int) -> int:
        """The number of a format that is the user's format `number`, but bold and coloured."""
        if number not in self._marked:
            style = self._copy("cellXfs", number)
            font = self._copy("fonts", int(style.get("fontId", 0)))
            _set_font(font, "b", val="1")
            _set_font(font, "color", rgb="FF000000")  # white text would vanish on our colour
            style.attrib.update({"fontId": self._append("fonts", font), "applyFont": "1"})
            style.attrib.update({"fillId": self._mark_fill(), "applyFill": "1"})
            self._marked[number] = int(self._append("cellXfs", style))
        return self._marked[number]

    def _add_look(self, look: Look) -> int:
        font = self._copy("fonts", 0)
        if look.bold:
            _set_font(font, "b", val="1")
        if look.quiet:
            _set_font(font, "i", val="1")
            _set_font(font, "color", rgb="FF6B7280")
        if look.large:
            _set_font(font, "sz", val="13")
        style = _new(
            "xf",
            numFmtId=self._number_format(look.number_format),
            fontId=self._append("fonts", font),
            fillId=self._mark_fill() if look.marked else "0",
            borderId=self._rule() if look.ruled else "0",
            xfId="0",
        )
        for part in ("NumberFormat", "Font", "Fill", "Border", "Alignment"):
            style.set(f"apply{part}", "1")
        alignment = child(style, "alignment", vertical="top", wrapText=str(int(look.wrapped)))
        if look.right:
            alignment.set("horizontal", "right")
        elif look.indented:
            alignment.attrib.update({"horizontal": "left", "indent": "1"})
        return int(self._append("cellXfs", style))

    def _number_format(self, code: str) -> str:
        if code in _BUILT_IN_FORMATS:
            return str(_BUILT_IN_FORMATS[code])
        known = {n.get("formatCode"): int(n.get("numFmtId", 0)) for n in self._entries("numFmts")}
        if code not in known:
            taken = (int(node.get("numFmtId", 0)) for node in self._root.iter("{*}numFmt"))
            known[code] = max(_FIRST_CUSTOM_FORMAT - 1, 0, *taken) + 1
            self._append("numFmts", _new("numFmt", numFmtId=str(known[code]), formatCode=code))
        return str(known[code])

    def _mark_fill(self) -> str:
        pattern = child(fill := _new("fill"), "patternFill", patternType="solid")
        child(pattern, "fgColor", rgb=f"FF{self._mark}")
        return self._append("fills", fill)

    def _rule(self) -> str:
        child(border := _new("border"), "bottom", style="thin")
        return self._append("borders", border)

    def _list(self, name: str) -> Node:
        return ordered_child(self._root, name, _LISTS[: _LISTS.index(name)])

    def _entries(self, name: str) -> list[Node]:
        return self._list(name).findall("{*}*")

    def _copy(self, name: str, number: int) -> Node:
        entries = self._entries(name)
        if number >= len(entries):
            return _new("xf" if name == "cellXfs" else "font")
        return deepcopy(entries[number])

    def _append(self, name: str, entry: Node) -> str:
        """Add an entry to one of the lists, and give its number."""
        number, entries = len(self._entries(name)), self._list(name)
        entries.append(entry)
        entries.set("count", str(number + 1))
        return str(number)


def _new(tag: str, **attributes: str) -> Node:
    return etree.Element(etree.QName(MAIN, tag), attributes, {None: MAIN})


def _set_font(font: Node, tag: str, **attributes: str) -> None:
    order = (*_FONT_PARTS, "sz", "color")
    for old in font.findall(f"{{*}}{tag}"):
        remove(old)
    ordered_child(font, tag, order[: order.index(tag)]).attrib.update(attributes)
