"""Read from an audited session what a comparison needs, and sort sessions into groups."""

import statistics
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from msgspec.structs import replace

from ...editors.names import LEAST_BUDGETS
from ...engine.errors import NotAllowed
from ...engine.text import one_line
from ..likeness.projection_arm import is_projection_alone
from ..session import Session, header_of
from ..store.events import Header
from ..store.state import State
from ..summary import authors, served_models
from .conditions import INCIDENTAL, REFUSABLE, conditions_of, fingerprint, refused_settings
from .result import AuditedSession, Status


def grouped[Item](items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """Put items with equal keys together. Groups and items keep the order that they came in."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _status(state: State) -> Status:
    if state.conditions.seat and state.handed_in:
        return "" if state.evaluations else "no evaluation"
    if state.conditions.seat:
        return "unfinished" if state.evaluations else "unplayed"
    if state.refusals and not state.evaluations:
        return "failed"
    if not state.turn or not state.turn.budget or state.ended or state.budget_left == 0:
        return ""
    cap = state.usage.token_cap
    return "token cap" if cap and state.usage.tokens >= cap else "unfinished"


def _edits_per_patch(state: State) -> float | None:
    entries = state.archive.entries
    sizes = [len(entry.patch.edits) for entry in entries if entry.patch and entry.id is not None]
    return statistics.fmean(sizes) if sizes else None


def _starved_editor(state: State) -> str:
    """Name the search that ran out of budget before it could search, if there was one."""
    if len(state.turns) != 1 or state.budget_left != 0:
        return ""
    editor = state.turns[0].editor
    return editor if state.evaluations < LEAST_BUDGETS.get(editor, 0) else ""


def _who(state: State, header: Header) -> str:
    """Name a session outside a trial by those who edited it."""
    nobody = "carried table" if header.carried else "start table"
    idle = [one_line(turn.editor, 60) for turn in state.turns]
    who = " + ".join(sorted(authors(state) or set(idle))) or nobody
    return f"{who}, informed" if header.informed else who


def audited_session_of(session: Session) -> AuditedSession:
    state, header = session.state, header_of(session)
    if state.conditions.goal == "revenue":
        raise NotAllowed(
            f"{session.path} has the revenue goal. Comparisons, figures and episodes are only for "
            "likeness sessions."
        )
    if not state.result or not state.lock:
        cure = "the trial first: repair-console audit DIR"
        if not header.study:
            cure = "the sessions together first: repair-console audit FILE FILE"
        raise NotAllowed(f"{session.path} is not audited, and comparing never audits. Audit {cure}")
    arm = one_line(header.study.arm) if header.study else ""
    steps = [entry.time for entry in state.archive.entries]
    is_fixed = header.study is not None and is_projection_alone(state)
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
        overruled_selector=state.lock.candidate != state.lock.selected and not is_fixed,
        curve=list(state.curve),
        table=state.table,
        start=state.archive.table(0),
        result=session.result(),
        arm=arm,
        seat=one_line(state.conditions.seat),
        conditions=conditions_of(header, state),
        status=_status(state),
        header=header,
        identity=fingerprint((header, steps, state.table.tobytes())),
        locked_at=state.lock.time,
        audited_at=state.usage.last_time,
        edits_per_patch=_edits_per_patch(state),
        starved_editor=_starved_editor(state),
        refused_settings=refused_settings(state),
    )


def _names(files: list[Path]) -> list[str]:
    """Give each file the shortest name that no other has: its stem, or with its folder, or all."""
    stems = Counter(file.stem for file in files)
    names = [f.stem if stems[f.stem] == 1 else f"{f.parent.name}/{f.stem}" for f in files]
    return names if len(set(names)) == len(names) else [str(file) for file in files]


def _splitting_conditions(sessions: list[AuditedSession]) -> list[str]:
    """List the conditions by which sessions of one editor or arm fall into separate groups.

    A trial's arm stays whole if its server refused a setting in only some of its sessions.
    """
    one_arm = sessions[0].arm and len({Path(s.path).parent.parent for s in sessions}) == 1
    ignored = (*INCIDENTAL, *REFUSABLE) if one_arm else INCIDENTAL
    keys = dict.fromkeys(key for s in sessions for key in s.conditions if key not in ignored)
    return [k for k in keys if len({s.conditions[k] for s in sessions if k in s.conditions}) > 1]


def told_apart(sessions: list[AuditedSession]) -> list[AuditedSession]:
    """Give the sessions short names, mark the copies, and name each session's group.

    One editor under two sets of conditions makes two groups, such as "tree [budget 20]" and
    "tree [budget 50]".
    """
    apart = {s[0].who: _splitting_conditions(s) for s in grouped(sessions, lambda s: s.who)}
    firsts: dict[tuple[int, str], str] = {}
    named = []
    for audited, path in zip(sessions, _names([Path(s.path) for s in sessions]), strict=True):
        name = one_line(path, 4096)
        first = firsts.setdefault((audited.seed, audited.identity), name)
        own = ", ".join(f"{key} {audited.conditions.get(key)}" for key in apart[audited.who])
        who = f"{audited.who} [{own}]" if own else audited.who
        named.append(replace(audited, name=name, who=who, copy_of="" if first == name else first))
    return named
