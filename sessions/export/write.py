"""Export sessions to the format that a file's name asks for."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from ...engine.errors import BadInput
from ...engine.text import plural
from ...engine.validation import path_argument
from ..session import Session
from ..store.paths import Paths, check_replaceable, session_files, write_whole
from ..summary import NOT_AUDITED, change_lines, session_notes
from .documents import dumps, view_document
from .grid_sheets import grid_sheets
from .rate_grid import RateGrid
from .rows import STEP_COLUMNS, Row, csv_bytes, session_rows, step_rows
from .why import Why

FORMATS = (".csv", ".xlsx", ".html", ".json")


def export(
    sessions: Session | Paths,
    to: str | Path,
    *,
    steps: bool = False,
    changes: bool = False,
    overwrite: bool = False,
) -> list[str]:
    """One session gives its rate grid or report, and several give their comparison.

    With `steps` it writes a row per proposal, and with `changes` a row per changed cell.
    It returns what the reader of a rate grid should be told: its changes, old → new.
    """
    target = path_argument("the export", to)
    kind = target.suffix.lower()
    allowed = FORMATS[:2] if changes else tuple(f for f in FORMATS if f != ".html" or not steps)
    if kind not in allowed:
        endings = ", ".join(allowed)
        raise BadInput(f"cannot export to {target.name or target}: its name must end in {endings}.")
    if isinstance(sessions, Session):
        sessions.secure()
        sessions = sessions.path
    paths, notes = session_files(sessions), list[str]()
    if changes and (steps or len(paths) > 1):
        raise BadInput("--changes lists one session's, and does not go with --steps.")
    if steps:
        rows = [row for path in paths for row in step_rows(Session(path, write=False))]
        data = dumps(rows).encode() if kind == ".json" else _flat(STEP_COLUMNS, rows, kind)
    elif len(paths) > 1:
        data = _several(paths, kind)
    elif changes:
        data = _lines(RateGrid.of(Session(paths[0], write=False)).change_rows(), kind)
    elif kind in (".csv", ".xlsx"):
        data, notes = _grid(Session(paths[0], write=False), kind)
    else:
        data = _report(Session(paths[0], write=False), kind)
    if check_replaceable(target, data, overwrite):
        write_whole(target, data, overwrite=overwrite)
    return notes


def _flat(columns: Sequence[str], rows: Iterable[Row], kind: str) -> bytes:
    return _lines(chain([columns], (list(row.values()) for row in rows)), kind)


def _lines(lines: Iterable[Sequence[object]], kind: str) -> bytes:
    if kind == ".csv":
        return csv_bytes(lines)
    from .workbook import rows_workbook

    return rows_workbook(lines)


def _grid(session: Session, kind: str) -> tuple[bytes, list[str]]:
    grid = RateGrid.of(session)
    sheets = grid_sheets(grid, session.conditions.layout, for_csv=kind == ".csv")
    layout_note = [sheets.note] if sheets.note else []
    changes = session.changes() if session.conditions.from_grid else ()
    title = f"{plural(len(changes), 'change')} from your grid, old → new"
    told = [f"{title}:", *change_lines(changes, 20)] if changes else []
    if kind == ".csv":
        data = csv_bytes(sheets.stacked(), sheets.separator, signed_numbers=True)
        return data, layout_note + told
    from .workbook import grid_workbook

    found, why = [NOT_AUDITED], None
    if conclusion := session.conclusion():
        found, why = (
            [finding.text for finding in conclusion.findings],
            Why(conclusion, session.explain()),
        )
    lines = change_lines(changes, 200)
    if why and why.found.changes:
        lines = [f"{text}. About {a_year} a year." for text, _, a_year in why.changes().rows]
    sections = [
        ("Conclusion", found),
        *([(title, lines)] if changes else []),
        *([("How sure it is", [why.stress_words(), *why.conclusion.caveats])] if why else []),
        ("Notes", session_notes(session) + layout_note),
    ]
    return grid_workbook(grid, sheets, sections, why), layout_note + told


def _report(session: Session, kind: str) -> bytes:
    if kind == ".json":
        return dumps(view_document(session, recent=0, whole=True)).encode()
    from .page import session_page

    return session_page(session)


def _several(sessions: Sequence[Path], kind: str) -> bytes:
    from ..study.compare import compare
    from ..study.comparison import as_document

    comparison = compare(sessions, paired=kind in (".html", ".json"))
    if kind == ".json":
        return dumps(as_document(comparison)).encode()
    if kind == ".html":
        from .page import comparison_page

        return comparison_page(comparison)
    rows = list(session_rows(comparison))
    return _flat(list(rows[0]), rows, kind)
