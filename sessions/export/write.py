"""Export sessions to the format that a file's name asks for."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from ...engine.errors import BadInput
from ..session import Session
from ..store.paths import is_session, write_whole
from ..summary import session_notes
from .documents import dumps, view_document
from .rate_grid import RateGrid
from .rows import STEP_COLUMNS, Row, csv_bytes, session_rows, step_rows

FORMATS = (".csv", ".xlsx", ".html", ".json")


def export(
    sessions: Sequence[Path], target: Path, *, steps: bool = False, overwrite: bool = False
) -> None:
    """One session gives its rate grid or report, and several give their comparison."""
    kind = target.suffix.lower()
    if kind not in FORMATS or (steps and kind == ".html"):
        allowed = ", ".join(f for f in FORMATS if not (steps and f == ".html"))
        raise BadInput(f"cannot export to {target.name or target}: its name must end in {allowed}.")
    if is_session(target):
        raise BadInput(f"{target} is a session, and is never overwritten.")
    if steps:
        rows = [row for path in sessions for row in step_rows(Session(path, write=False))]
        data = dumps(rows).encode() if kind == ".json" else _flat(STEP_COLUMNS, rows, kind)
    elif len(sessions) == 1:
        data = _one(Session(sessions[0], write=False), kind)
    else:
        data = _several(sessions, kind)
    if target.exists() and not overwrite:
        if target.is_file() and target.stat().st_size == len(data) and target.read_bytes() == data:
            return
        raise BadInput(f"{target} already exists. Choose another name (or use export --force).")
    write_whole(target, data, overwrite=overwrite)


def _flat(columns: Sequence[str], rows: Iterable[Row], kind: str) -> bytes:
    lines = chain([columns], (list(row.values()) for row in rows))
    if kind == ".csv":
        return csv_bytes(lines)
    from .workbook import rows_workbook

    return rows_workbook(lines)


def _one(session: Session, kind: str) -> bytes:
    if kind == ".csv":
        return csv_bytes(RateGrid.of(session).rows(for_csv=True))
    if kind == ".json":
        return dumps(view_document(session, recent=0)).encode()
    if kind == ".xlsx":
        from .workbook import grid_workbook

        return grid_workbook(RateGrid.of(session), session_notes(session))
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
