"""Export sessions to the format that a file's name asks for."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path, PureWindowsPath

from ...engine.errors import BadInput
from ...engine.text import one_line, plural
from ...engine.validation import path_argument
from ..compare.select_files import gather
from ..session import Session
from ..store.paths import Paths, check_replaceable, each_path, session_files, write_whole
from ..summary import change_lines
from .csv_file import csv_bytes
from .documents import dumps, view_document
from .grid_sheets import grid_sheets
from .rate_grid import RateGrid
from .rows import STEP_COLUMNS, step_rows
from .session_report import full_report
lazy from ..report.html import html_page
lazy from .comparison import comparison_file, shows_differences
lazy from .workbook import grid_workbook, rows_workbook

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
    count_unplayed: bool = False,
    overwrite: bool = False,
) -> list[str]:
    """Write one session's rate grid or report, or the comparison of several sessions.

    With `steps` it writes a row for each proposal instead, with `changes` a row for each changed
    cell, and with `episodes` a row for each held-out episode. It returns any notes for the user.
    """
    target = path_argument("the export", to)
    kind = _kind(target, changes=changes, steps=steps, episodes=episodes, figure=bool(figure))
    if isinstance(sessions, Session):
        sessions.secure()
        sessions = sessions.path
    given = each_path(sessions)
    paths, notes = session_files(given), list[str]()
    several = len(paths) > 1
    if changes and several:
        raise BadInput("--changes lists the changes of one session, so give it just one.")
    compares = not steps and (several or episodes or kind == ".svg")
    paired = compares and several and not episodes
    _check_comparison_flags(kind, figure, baseline, count_unplayed, compares, paired)
    if compares:
        data, notes = comparison_file(
            given,
            kind,
            episodes=episodes,
            figure=figure,
            baseline=baseline,
            count_unplayed=count_unplayed,
        )
    elif steps:
        paths, notes = gather(given)[:2] if several else (paths, notes)
        data = _steps(paths, kind)
    else:
        data, notes = _one_session(Session(paths[0], write=False), kind, changes)
    if check_replaceable(target, data, overwrite):
        write_whole(target, data, overwrite=overwrite)
    return notes


def _kind(target: Path, **flags: bool) -> str:
    """The file's ending, which must be one that the flags can write."""
    kind, asked = target.suffix.lower(), [name for name, given in flags.items() if given]
    if asked[1:]:
        raise BadInput(f"--{asked[0]} does not go with --{asked[1]}.")
    if kind not in (allowed := _ENDINGS[asked[0]] if asked else FORMATS):
        endings = ", ".join(allowed)
        raise BadInput(f"cannot export to {target.name or target}: its name must end in {endings}.")
    return kind


def _check_comparison_flags(
    kind: str,
    figure: str | None,
    baseline: str | None,
    count_unplayed: bool,
    compares: bool,
    paired: bool,
) -> None:
    """Refuse a flag that would have no effect. `paired` says that sessions are set side by side."""
    if count_unplayed and not compares:
        raise BadInput("--count-unplayed goes with a comparison of a trial's sessions.")
    if baseline is not None and not (paired and shows_differences(kind, figure)):
        raise BadInput(
            "--baseline would change nothing here. It goes with the differences between "
            "several sessions, in .html, .xlsx, .json or .svg."
        )


def default_name(session: Session) -> str:
    """The name to offer for a session's rate grid: "rates.xlsx" gives "rates-repaired.xlsx"."""
    layout = session.conditions.layout
    if not layout or not layout.file_name:
        return f"{session.path.stem}.xlsx"
    # A session may come from someone else, so the name that it holds must not lead to a folder.
    stem = PureWindowsPath(one_line(layout.file_name)).stem
    return f"{stem}-repaired{'.xlsx' if layout.sheets[0].name else '.csv'}"


def _steps(paths: Sequence[Path], kind: str) -> bytes:
    rows = [*step_rows(Session(path, write=False)) for path in paths]
    if kind == ".json":
        return dumps(rows).encode()
    return _lines(chain([STEP_COLUMNS], (list(row.values()) for row in rows)), kind)


def _one_session(session: Session, kind: str, changes: bool) -> tuple[bytes, list[str]]:
    if changes:
        return _lines(RateGrid.of(session).change_rows(), kind), []
    return _grid(session, kind) if kind in (".csv", ".xlsx") else (_report(session, kind), [])


def _lines(lines: Iterable[Sequence[object]], kind: str) -> bytes:
    if kind == ".csv":
        return csv_bytes(lines)
    return rows_workbook(lines)


def _grid(session: Session, kind: str) -> tuple[bytes, list[str]]:
    grid, layout = RateGrid.of(session), session.conditions.layout
    sheets = grid_sheets(grid, layout, for_csv=kind == ".csv")
    title = f"{plural(len(grid.changes), 'change')} from your grid, old → new:"
    told = [title, *change_lines(grid.changes, 20)] if grid.changes else []
    if kind == ".csv":
        data = csv_bytes(sheets.stacked(), sheets.separator, signed_numbers=True)
        return data, [sheets.note, *told] if sheets.note else told
    data, notes = grid_workbook(grid, sheets, layout, full_report(session))
    return data, notes + told


def _report(session: Session, kind: str) -> bytes:
    if kind == ".json":
        return dumps(view_document(session, recent=0, whole=True)).encode()
    return html_page(full_report(session))
