"""A workbook, either the user's or a new one, and its list of sheets."""

import re
from functools import cached_property
from itertools import count

from ....engine.text import one_line
from ...report.sheets import Sheet
from .cells import cell_text
from .new_sheet import sheet_xml
from .old_sheet import OldSheet
from .package import MAIN, RELATIONS, SHEET_TYPE, Node, Package, child, ordered_child
from .styles import PLAIN_STYLES, Styles

_UNFIT_FOR_A_TAB = re.compile(r"[\\/?*\[\]:]|^'|'$")
_LONGEST_TAB = 31
_BEFORE_VIEWS = ("fileVersion", "fileSharing", "workbookPr", "AlternateContent", "revisionPtr")
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")
_EMPTY = f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets/></workbook>'


class Book:
    def __init__(self, data: bytes | None = None) -> None:
        """Without `data`, the workbook starts with no sheets."""
        self.package = package = Package(data)
        main_type = SHEET_TYPE.format("sheet.main")
        if not data:
            package.add("", "officeDocument", "xl/workbook.xml", _EMPTY, main_type)
        self._part = part = package.related("", "officeDocument")[0]
        self._root = package.edit(part)
        package.set_type(part, main_type)
        self.had_macros = package.drop(part, "vbaProject")
        """An .xlsx file cannot hold macros, so those of an .xlsm file are left out."""
        if not package.related(part, "styles"):
            package.add(part, "styles", "xl/styles.xml", PLAIN_STYLES, SHEET_TYPE.format("styles"))
        self.styles = Styles(package.edit(package.related(part, "styles")[0]))
        self._tabs = ordered_child(self._root, "sheets", ())
        parts = {relation.id: relation for relation in package.relations(part)}
        self.sheets = {
            tab.get("name", ""): OldSheet(tab.get("name", ""), package, found.part)
            for tab in self._tabs.iterfind("{*}sheet")
            if (found := parts.get(tab.get(f"{{{RELATIONS}}}id", ""))) and found.kind == "worksheet"
        }
        """The worksheets that the file came with, by name."""

    def sheet_read_as(self, name: str) -> OldSheet:
        """The sheet that the grid's reader calls `name`, having tidied its spaces."""
        visible = (t.get("name", "") for t in self._tabs if t.get("state", "visible") == "visible")
        return next(self.sheets[tab] for tab in visible if one_line(tab, _LONGEST_TAB) == name)

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """What each name that formulas may use stands for, by the name in lower case.

        A name can have several meanings, each for a different sheet. A table's name is one too.
        """
        meanings: dict[str, list[str]] = {}
        for node in self._root.iterfind("{*}definedNames/{*}definedName"):
            meanings.setdefault(node.get("name", "").lower(), []).append(node.text or "")
        for name, sheet in self.sheets.items():
            for table in map(self.package.read, self.package.related(sheet.part, "table")):
                area = "'{}'!{}".format(name.replace("'", "''"), table.get("ref"))
                meanings.setdefault(table.get("displayName", "").lower(), []).append(area)
        return meanings

    def free_name(self, wanted: str) -> str:
        """`wanted`, or the nearest name that a new tab may have, such as "Changes (2)"."""
        taken = {tab.get("name", "").lower() for tab in self._tabs} | {"history"}
        name = _UNFIT_FOR_A_TAB.sub(" ", one_line(cell_text(wanted))[:_LONGEST_TAB])
        endings = (f" ({number})" if number > 1 else "" for number in count(1))
        names = (name[: _LONGEST_TAB - len(ending)] + ending for ending in endings)
        return next(name for name in names if name.lower() not in taken)

    def add(self, sheet: Sheet) -> None:
        """Add a sheet after all the others."""
        xml, kind = sheet_xml(sheet, self.styles), SHEET_TYPE.format("worksheet")
        added = self.package.add(self._part, "worksheet", "xl/worksheets/sheet{}.xml", xml, kind)
        number = max((int(tab.get("sheetId", 0)) for tab in self._tabs), default=0) + 1
        tab = child(self._tabs, "sheet", name=self.free_name(sheet.name), sheetId=str(number))
        tab.set(f"{{{RELATIONS}}}id", added.id)
        self._view()

    def hide(self, sheet: OldSheet) -> None:
        """Hide a sheet, and have the workbook open on the next sheet that is added."""
        for tab in self._tabs:
            if tab.get("name") == sheet.name:
                tab.set("state", "hidden")
        for other in self.sheets.values():
            other.deselect()
        self._view().set("activeTab", str(len(self._tabs)))

    def formulas_changed(self) -> None:
        """Have Excel work out every formula again when it opens the file."""
        self.package.drop(self._part, "calcChain")  # it would name cells that have lost a formula
        ordered_child(self._root, "calcPr", _BEFORE_CALCULATION).set("fullCalcOnLoad", "1")

    def _view(self) -> Node:
        views = ordered_child(self._root, "bookViews", (*_BEFORE_VIEWS, "workbookProtection"))
        return ordered_child(views, "workbookView", ())

    def saved(self) -> bytes:
        return self.package.saved()
