"""An audited session, as a comparison needs it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from ...engine.errors import NotAllowed
from ...engine.text import one_line
from ..session import Session
from ..store.events import Header
from ..store.reading import read_header
from ..store.state import State
from ..summary import authors, served_models
from .conditions import INCIDENTAL, conditions_of, fingerprint
from .result import AuditedSession, Status

Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _status(state: State) -> Status:
    if state.conditions.seat:
        return "" if state.handed_in else "unfinished" if state.evaluations else "unplayed"
    if state.refusals and not state.evaluations:
        return "failed"
    if not state.turn or not state.turn.budget or state.ended or state.budget_left == 0:
        return ""
    cap = state.usage.token_cap
    return "token cap" if cap and state.usage.tokens >= cap else "unfinished"


def _who(state: State, header: Header) -> str:
    nobody = "carried table" if header.carried else "start table"
    idle = [one_line(turn.editor, 60) for turn in state.turns]
    who = " + ".join(sorted(authors(state) or set(idle))) or nobody
    return f"{who}, informed" if header.informed else who


def audited_session_of(session: Session) -> AuditedSession:
    state, header = session.state, read_header(session.path)
    if not state.result or not state.lock:
        cure = "the study first: repair-console audit DIR"
        if not header.study:
            cure = "the sessions together first: repair-console audit FILE FILE"
        raise NotAllowed(f"{session.path} is not audited, and comparing never audits. Audit {cure}")
    arm = one_line(header.study.arm) if header.study else ""
    steps = [entry.time for entry in state.archive.entries]
    return AuditedSession(
        name=session.path.stem,
        path=str(session.path),
        who=arm or _who(state, header),
        informed=header.informed,
        served_models=served_models(state),
        seed=header.seed,
        budget=header.budget,
        cell_traffic=state.conditions.cell_traffic,
        rules=state.rules.words,
        evaluations=state.evaluations,
        active_seconds=round(state.usage.active_seconds, 3),
        tokens=state.usage.tokens,
        overruled_selector=state.lock.candidate != state.lock.selected,
        curve=list(state.curve),
        table=state.table,
        start=state.archive.table(0),
        result=session.audit(),
        arm=arm,
        seat=one_line(state.conditions.seat),
        conditions=conditions_of(header, state),
        status=_status(state),
        header=header,
        identity=fingerprint((header, steps, state.table.tobytes())),
        locked_at=state.lock.time,
        audited_at=state.usage.last_time,
    )


def _names(files: list[Path]) -> list[str]:
    stems = Counter(file.stem for file in files)
    names = [f.stem if stems[f.stem] == 1 else f"{f.parent.name}/{f.stem}" for f in files]
    return names if len(set(names)) == len(names) else [str(file) for file in files]


def told_apart(audited_sessions: list[AuditedSession]) -> list[AuditedSession]:
    """With short names, with copies marked, and with one `who` for each editor and conditions."""
    apart: dict[str, list[str]] = {}
    for same in grouped(audited_sessions, lambda audited: audited.who):
        keys = dict.fromkeys(key for e in same for key in e.conditions if key not in INCIDENTAL)
        apart[same[0].who] = [
            key for key in keys if len({e.conditions[key] for e in same if key in e.conditions}) > 1
        ]
    firsts: dict[tuple[int, str], str] = {}
    named = []
    for audited, path in zip(
        audited_sessions, _names([Path(e.path) for e in audited_sessions]), strict=True
    ):
        name = one_line(path, 4096)
        first = firsts.setdefault((audited.seed, audited.identity), name)
        own = ", ".join(f"{key} {audited.conditions.get(key)}" for key in apart[audited.who])
        who = f"{audited.who} [{own}]" if own else audited.who
        named.append(replace(audited, name=name, who=who, copy_of="" if first == name else first))
    return named
