"""An .xlsx file as its parts: a zip of XML documents, which name each other in relationships."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from ....engine.limits import GRID_UNPACKED_BYTES

type Node = etree._Element

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPES = "[Content_Types].xml"


class Relation(NamedTuple):
    id: str
    kind: str
    """The last word of its type, such as "worksheet"."""
    part: str


def child(parent: Node, tag: str, **attributes: str) -> Node:
    """A new last child of `parent`, in the same namespace."""
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)


def remove(node: Node) -> None:
    if (parent := node.getparent()) is not None:
        parent.remove(node)


def ordered_child(parent: Node, tag: str, before: tuple[str, ...]) -> Node:
    """The child of that name. If it is missing, it is put after those named in `before`.

    Excel refuses a file whose elements are out of order.
    """
    if (found := parent.find(f"{{*}}{tag}")) is not None:
        return found
    earlier = [*parent.findall(f"{{*}}{name}") for name in before]
    position = max((parent.index(node) + 1 for node in earlier), default=0)
    parent.insert(position, new := child(parent, tag))
    return new


class Package:
    """A part is parsed when it is first asked for. The others are copied byte for byte."""

    def __init__(self, data: bytes | None = None) -> None:
        """Without `data`, the package has no parts yet."""
        self._trees: dict[str, Node] = {}
        self.parts: dict[str, bytes] = {
            _TYPES: (
                f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" '
                'ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>'
            ).encode()
        }
        if data:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > GRID_UNPACKED_BYTES:
                    raise ValueError("it unpacks to more than a grid's workbook may")
                self.parts = {name: archive.read(name) for name in archive.namelist()}

    def read(self, part: str) -> Node:
        """The part's XML, for reading only."""
        if part in self._trees:
            return self._trees[part]
        parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
        return etree.fromstring(self.parts[part], parser)

    def edit(self, part: str, parsed: Node | None = None) -> Node:
        """The part's XML, whose changes are saved. `parsed` saves reading it a second time."""
        if part not in self._trees:
            self._trees[part] = self.read(part) if parsed is None else parsed
        return self._trees[part]

    def relations(self, owner: str) -> Iterator[Relation]:
        """The parts that `owner` refers to. The empty name is the package itself."""
        if _rels(owner) not in self.parts:
            return
        for node in self.read(_rels(owner)).iterfind("{*}*"):
            path = posixpath.join("/", posixpath.dirname(owner), unquote(node.get("Target", "")))
            kind = node.get("Type", "").rpartition("/")[2]
            yield Relation(node.get("Id", ""), kind, posixpath.normpath(path).lstrip("/"))

    def related(self, owner: str, kind: str) -> list[str]:
        return [r.part for r in self.relations(owner) if r.kind == kind and r.part in self.parts]

    def add(self, owner: str, kind: str, name: str, xml: str, content_type: str) -> Relation:
        """Add a part that `owner` refers to. A `{}` in its name stands for a free number."""
        taken = {part.lower() for part in self.parts}
        part = next(p for n in count(1) if (p := name.format(n)) == name or p not in taken)
        self.parts[part] = xml.encode()
        self.set_type(part, content_type)
        ids = {relation.id for relation in self.relations(owner)}
        free = next(f"rId{n}" for n in count(1) if f"rId{n}" not in ids)
        target = posixpath.relpath(f"/{part}", f"/{posixpath.dirname(owner)}")
        attributes = {"Id": free, "Type": f"{RELATIONS}/{kind}", "Target": target}
        child(self._relations(owner), "Relationship", **attributes)
        return Relation(free, kind, part)

    def drop(self, owner: str, kind: str) -> bool:
        """Remove the parts of this kind that `owner` refers to, and say whether there were any."""
        found = [relation for relation in self.relations(owner) if relation.kind == kind]
        for relation in found:
            for node in self._relations(owner).findall("{*}*"):
                if node.get("Id") == relation.id:
                    remove(node)
            self.set_type(relation.part, None)
            self.parts.pop(relation.part, None)
            self.parts.pop(_rels(relation.part), None)
        return bool(found)

    def set_type(self, part: str, content_type: str | None) -> None:
        types = self.edit(_TYPES)
        for node in types.findall("{*}Override"):
            if node.get("PartName") == f"/{part}":
                remove(node)
        if content_type:
            child(types, "Override", PartName=f"/{part}", ContentType=content_type)

    def _relations(self, owner: str) -> Node:
        empty = f'<Relationships xmlns="{_PACKAGE}/relationships"/>'
        self.parts.setdefault(_rels(owner), empty.encode())
        return self.edit(_rels(owner))

    def saved(self) -> bytes:
        """The same contents always give the same bytes, since no part carries the time."""
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            for part, data in self.parts.items():
                if (tree := self._trees.get(part)) is not None:
                    data = etree.tostring(tree, encoding="UTF-8", standalone=True)
                archive.writestr(zipfile.ZipInfo(part), data, zipfile.ZIP_DEFLATED, 3)
        return out.getvalue()


def _rels(owner: str) -> str:
    folder, name = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{name}.rels")
