"""What the worker hands to the screen. It never changes, and holds nothing that is secret."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...editors.view import Candidate, Step
from ...engine.arrays import Mask
from ...engine.model.axes import Axes, Box, Table, rectangle
from ...engine.model.change_rules import Rules
from ...engine.model.money import Money
from ...engine.model.report import Report
from ...sessions.session import Session
from ...sessions.store.archive import Decision, Entry
from ...sessions.store.ranking import Curve
from ...sessions.store.state import Conditions
from ...sessions.summary import spent, usage


@dataclass(frozen=True, eq=False)
class Past:
    """The candidates up to a moment. It shares the archive's list, which only ever grows."""

    axes: Axes
    evaluations: int
    decisions: Mapping[int | None, Decision]
    curve: Curve
    _candidates: Sequence[Entry]

    @classmethod
    def of(cls, session: Session, evaluations: int) -> Past:
        archive = session.state.archive
        decisions = frozendict(archive.decisions)
        return cls(session.axes, evaluations, decisions, session.state.curve, archive.candidates)

    def __getitem__(self, number: int) -> Entry:
        return self._candidates[range(self.evaluations + 1)[number]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Picture:
    """One moment of a session, as the board draws it."""

    past: Past
    candidate: int
    table: Table
    base: Table | None
    """Cells that differ from this are marked as a patch's."""
    shown: Candidate
    parent: Candidate | None
    """The table before the patch that made this one."""
    comparing: bool = False
    """Where there is room for only one, show before and after in place of advice."""
    kept: Mask
    entry: Entry | None
    step: Step | None

    @classmethod
    def of(cls, session: Session, past: Past, candidate: int, entry: Entry | None) -> Picture:
        viewer = session.viewer
        shown, step = viewer.candidate(candidate), viewer.step(entry) if entry else None
        parent = step.parent if step and entry and entry.id == candidate else None
        return cls(
            past=past,
            candidate=candidate,
            table=shown.table,
            base=parent.table if parent else None,
            shown=shown,
            parent=parent,
            kept=session.state.rules.kept,
            entry=entry,
            step=step,
        )

    @property
    def axes(self) -> Axes:
        return self.past.axes

    @property
    def report(self) -> Report:
        return self.shown.report

    @property
    def before(self) -> Report | None:
        """The report before the patch that made this table, in a likeness session."""
        return self.parent.diagnosis if self.parent else None

    def moves(self) -> NDArray[np.int16]:
        """For each cell, 1 if the marked patch raised it, -1 if it lowered it, and otherwise 0."""
        base = self.table if self.base is None else self.base
        return np.sign(self.table.astype(np.int16) - base)

    def price_range(self, cells: Box) -> str:
        """The prices in these cells, such as "120" or "120 to 160"."""
        levels = self.table[rectangle(cells)]
        ends = (self.axes.price_words(int(level)) for level in (levels.min(), levels.max()))
        return " to ".join(dict.fromkeys(ends))

    def looks_like(self, other: Picture) -> bool:
        """Whether the two have the same table, with the same marks on it."""
        return self._looks() == other._looks()

    def _looks(self) -> tuple[object, ...]:
        base, report = None if self.base is None else self.base.tobytes(), self.shown.diagnosis
        shaded = report is not None and report.traffic is not None
        return self.candidate, self.table.tobytes(), base, self.kept.tobytes(), shaded

    @property
    def decision(self) -> Decision | None:
        return self.past.decisions.get(self.entry.id) if self.entry else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    path: Path
    conditions: Conditions
    past: Past
    rules: Rules
    evaluations: int
    current: int
    pending: int | None
    latest: Entry | None
    shown: Picture
    """The waiting proposal if there is one, and otherwise the current table."""
    hand_base: Picture
    """What a hand patch builds on."""
    edit_base: Picture
    """What an edit of the waiting proposal builds on."""
    locked: bool
    audited: bool
    chosen_by_hand: bool
    changes: int
    """In a revenue session, how many changes the current table has."""
    audited_gain: Money | None
    step_gain: Money | None
    """In a revenue session, what the patch in `shown` earns over the table before it."""
    tokens: int
    usage: str
    spent: str

    @classmethod
    def of(cls, session: Session) -> Snapshot:
        state = session.state
        past, current, pending = (
            Past.of(session, state.last_candidate),
            state.current,
            state.pending,
        )
        latest = state.archive.entries[-1] if state.archive.entries else None
        hand_base = Picture.of(session, past, current, None)
        shown, edit_base = Picture.of(session, past, current, latest), hand_base
        if pending is not None:
            shown = Picture.of(session, past, pending, past[pending])
            edit_base = Picture.of(session, past, past[pending].parent, None)
        return cls(
            path=session.path,
            conditions=session.conditions,
            past=past,
            rules=state.rules,
            evaluations=state.evaluations,
            current=current,
            pending=pending,
            latest=latest,
            shown=shown,
            hand_base=hand_base,
            edit_base=edit_base,
            locked=state.lock is not None,
            audited=state.audited,
            chosen_by_hand=state.chosen_by_hand,
            changes=state.rules.count(state.table) if state.gain else 0,
            audited_gain=state.money.gain if state.money else None,
            step_gain=_step_gain(session, shown),
            tokens=state.usage.tokens,
            usage=usage(state),
            spent=spent(state),
        )

    @property
    def axes(self) -> Axes:
        return self.past.axes

    @property
    def mismatch(self) -> float:
        return self.past[self.current].mismatch


def _step_gain(session: Session, shown: Picture) -> Money | None:
    earnings = session.earnings()
    return (
        earnings.gain_over(shown.table, shown.parent.table) if earnings and shown.parent else None
    )
