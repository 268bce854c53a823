"""Export sessions to the format that a file's name asks for."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from ...engine import limits
from ...engine.errors import BadInput
from ...engine.text import plural
from ...engine.validation import choice, path_argument
from ..compare.result import Comparison, as_document
from ..compare.select_files import gather
from ..session import Session
from ..store.paths import Paths, check_replaceable, each_path, session_files, write_whole
from ..summary import NOT_AUDITED, change_lines, session_notes
from .documents import dumps, view_document
from .grid_sheets import grid_sheets
from .rate_grid import RateGrid
from .rows import (
    EPISODE_COLUMNS,
    STEP_COLUMNS,
    Row,
    csv_bytes,
    episode_csv,
    episode_rows,
    session_rows,
    step_rows,
)
from .why import Why

FORMATS = (".csv", ".xlsx", ".html", ".json", ".svg")
_ENDINGS = {
    "changes": (".csv", ".xlsx"),
    "steps": (".csv", ".xlsx", ".json"),
    "episodes": (".csv", ".xlsx", ".json"),
    "figure": (".svg",),
}


def export(
    sessions: Session | Paths,
    to: str | Path,
    *,
    steps: bool = False,
    changes: bool = False,
    episodes: bool = False,
    figure: str | None = None,
    baseline: str | None = None,
    overwrite: bool = False,
) -> list[str]:
    """One session gives its rate grid or report, and several give their comparison.

    It writes a row for each proposal with `steps`, for each changed cell with `changes`, and for
    each held-out episode with `episodes`. It returns what the file's reader should be told.
    """
    target = path_argument("the export", to)
    kind = target.suffix.lower()
    asked = [
        name for name, on in zip(_ENDINGS, (changes, steps, episodes, figure), strict=True) if on
    ]
    if asked[1:]:
        raise BadInput(f"--{asked[0]} does not go with --{asked[1]}.")
    if kind not in (allowed := _ENDINGS[asked[0]] if asked else FORMATS):
        endings = ", ".join(allowed)
        raise BadInput(f"cannot export to {target.name or target}: its name must end in {endings}.")
    if isinstance(sessions, Session):
        sessions.secure()
        sessions = sessions.path
    given = each_path(sessions)
    paths, notes = session_files(given), list[str]()
    if changes and len(paths) > 1:
        raise BadInput("--changes lists one session's.")
    if steps:
        paths, notes = gather(given)[:2] if len(paths) > 1 else (paths, notes)
        rows = [row for path in paths for row in step_rows(Session(path, write=False))]
        data = dumps(rows).encode() if kind == ".json" else _flat(STEP_COLUMNS, rows, kind)
    elif len(paths) > 1 or episodes or kind == ".svg":
        data, notes = _compared(given, kind, episodes, figure, baseline)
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


def _compared(
    paths: list[Path], kind: str, episodes: bool, figure: str | None, baseline: str | None
) -> tuple[bytes, list[str]]:
    from ..compare.build import compare
    from . import figures

    name = figure and choice("the figure", figure, figures.FIGURES)
    drawn = kind in (".html", ".json", ".svg") and not episodes
    comparison = compare(paths, paired=drawn, baseline=baseline)
    if episodes:
        data = _episodes(comparison, kind)
    elif kind == ".json":
        data = dumps(as_document(comparison)).encode()
    elif kind == ".svg":
        data = figures.figure(comparison, name)
    elif kind == ".html":
        from .comparison_page import comparison_page

        data = comparison_page(comparison)
    else:
        rows = list(session_rows(comparison))
        data = _flat(list(rows[0]), rows, kind)
    return data, [] if kind in (".html", ".json") and drawn else comparison.notes


def _episodes(comparison: Comparison, kind: str) -> bytes:
    count = sum(audited.result.episodes for audited in comparison.counted)
    if count > (most := limits.EPISODE_ROWS // (1 if kind == ".csv" else 10)):
        cure = "Export fewer sessions at a time" + ("" if kind == ".csv" else ", or to .csv")
        raise BadInput(f"that is {count:,} rows, and the limit for {kind} is {most:,}. {cure}.")
    if kind == ".csv":
        return episode_csv(comparison)
    rows = episode_rows(comparison)
    if kind == ".json":
        return dumps([dict(zip(EPISODE_COLUMNS, row, strict=True)) for row in rows]).encode()
    return _lines(chain([EPISODE_COLUMNS], rows), kind)
