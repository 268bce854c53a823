"""A session's state, which is built by applying its events in order.

It holds neither the scenario nor the seed, so it is safe to show to an editor.
"""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...audit.money import MoneyAudit
from ...audit.result import Result
from ...editors.base import USUAL_SETTINGS, ModelSettings
from ...engine.model.axes import Table
from ...engine.model.change_rules import Rules
from ...engine.model.layout import Layout
from ...engine.model.money import Money
from ...engine.model.price_limits import NO_LIMITS
from ...engine.model.reservations import Summary
from .archive import Anchor, Archive, Entry, pack
from .events import (
    Adjusted,
    Audited,
    Cap,
    Decided,
    Ended,
    Event,
    Given,
    Goal,
    HandedIn,
    Header,
    Kept,
    Locked,
    Proposed,
    Refused,
    Seated,
    TrafficShown,
    Turn,
    now,
)
from .formats import began_with_grid, was_fitted
from .position import Position
from .ranking import BestSoFar, Curve

IDLE_SECONDS = 300
"""A longer pause between events counts as this much active time."""


class Conditions(Struct, frozen=True, kw_only=True):
    """What anyone may know of how a session was set up."""

    format: int
    scenario: str
    budget: int | None
    cell_traffic: bool
    held_out_episodes: int
    demand_assumed: bool
    from_grid: bool
    informed: bool
    layout: Layout | None
    finalists: int
    seat: str
    """The seat's name, or an empty string unless the session belongs to a seat in a trial."""
    minutes: float | None
    """The seat's time limit for this problem."""
    goal: Goal
    reservations: Summary | None
    """What is known of the reservations, if the session has any."""
    needs_refit: bool
    """Whether its hotel was fitted by a release that did not keep the reservations."""

    @classmethod
    def of(cls, header: Header) -> Conditions:
        scenario, past = header.scenario, header.reservations
        return cls(
            format=header.format,
            scenario=scenario.name,
            budget=header.budget,
            cell_traffic=header.cell_traffic,
            held_out_episodes=scenario.episodes.held_out,
            demand_assumed=header.goal == "likeness"
            and any(key.startswith(("demand", "markets")) for key in scenario.assumed),
            from_grid=began_with_grid(header),
            informed=header.informed,
            layout=header.layout,
            finalists=header.finalists,
            seat=header.study.seat if header.study else "",
            minutes=header.minutes,
            goal=header.goal,
            needs_refit=not past and not header.study and was_fitted(scenario),
            reservations=past.summary(len(scenario.markets)) if past else None,
        )


class Usage:
    """What a session has cost in time and in calls to a model."""

    def __init__(self, started: float) -> None:
        self.last_time, self.active_seconds = started, 0.0
        self.calls = self.tokens = 0
        self.token_cap: int | None = None

    def add(self, event: Event, *, locked: bool) -> None:
        if not locked and not isinstance(event, Seated):
            self.active_seconds += min(max(event.time - self.last_time, 0), IDLE_SECONDS)
        self.last_time = event.time
        if isinstance(event, Proposed | Refused):
            if event.exchange:
                self.calls += 1
                self.tokens += event.exchange.tokens
        elif isinstance(event, Cap):
            self.token_cap = event.tokens


class State:
    def __init__(self, header: Header) -> None:
        """Make the state before any event. `header` must have passed `protocol.check_header`."""
        self.conditions = Conditions.of(header)
        self.axes = axes = header.scenario.axes()
        scores = header.evaluation
        start = Entry(
            id=0,
            parent=0,
            who="start",
            origin="person",
            time=header.time,
            patch=None,
            anchor=Anchor(0, 0),
            mismatch=scores.loss if header.goal == "likeness" else math.inf,
            gain=scores.gain,
            loss=scores.loss,
            digest=scores.digest,
            counts=pack(scores.counts),
            traffic=pack(scores.traffic) if scores.traffic else None,
        )
        shape = (len(axes.regions) if header.benchmark_counts else 0, axes.levels)
        benchmark = np.ndarray(shape, np.int64, pack(header.benchmark_counts))
        self.archive = Archive(axes, benchmark, start, np.array(header.start, np.uint8).tobytes())
        self.rules = Rules(
            axes=axes,
            start=self.archive.table(0),
            from_grid=self.conditions.from_grid,
            max_changes=header.max_changes,
            max_shift=header.max_shift,
            kept=np.zeros(axes.shape, np.bool_),
            max_edits=header.max_edits,
            price_limits=header.price_limits or NO_LIMITS,
        )
        for box in header.keep:
            self.rules = self.rules.keeping(box)
        self.first_rules = self.rules
        self.position = Position(self.archive)
        self.best = BestSoFar(start)
        self.usage = Usage(header.time)
        self.turn: Turn | None = None
        self.turns: list[Turn] = []
        self.model_settings = USUAL_SETTINGS
        """The model's settings that are in force. `settings_used` lists all that have been."""
        self.settings_used: list[ModelSettings] = []
        self.ended: Ended | None = None
        self.deciders: dict[str, None] = {}
        self.handed_in = False
        self.deadline: float | None = None
        """When the seat's time ends, in seconds since 1970. None until its clock has started."""
        self.lock: Locked | None = None
        self.result: Result | None = None
        self.money: MoneyAudit | None = None
        self.chosen_by_hand = header.carried is not None
        """Whether a person made or carried over the current table, and no run has moved it."""
        self._agent_has_edited = False
        self._given = 0
        self._in_study = header.study is not None
        if header.carried:
            who = "earlier audit" if header.informed else "price limits"
            entry = self._add_given(header.carried, who, header.time)
            self.best.offer(entry)
            self.position.add(1, entry, accepted=True)

    @property
    def audited(self) -> bool:
        return self.result is not None or self.money is not None

    @property
    def last_candidate(self) -> int:
        return len(self.archive.candidates) - 1

    @property
    def evaluations(self) -> int:
        return self.last_candidate - self._given

    @property
    def refusals(self) -> int:
        return len(self.archive.entries) - self.evaluations

    @property
    def budget(self) -> int | None:
        return self.conditions.budget

    @property
    def budget_left(self) -> int | None:
        budget = self.conditions.budget
        return None if budget is None else budget - self.evaluations

    def seconds_left(self) -> float | None:
        """Return the time that the seat still has for this problem, or None without a limit."""
        if (minutes := self.conditions.minutes) is None:
            return None
        return 60 * minutes if self.deadline is None else max(self.deadline - now(), 0.0)

    @property
    def current(self) -> int:
        """The current candidate, which after the lock is the locked one."""
        return self.lock.candidate if self.lock else self.position.current

    @property
    def pending(self) -> int | None:
        return None if self.lock else self.position.pending

    @property
    def curve(self) -> Curve:
        return self.best.curve

    @property
    def table(self) -> Table:
        return self.archive.table(self.current)

    @property
    def mismatch(self) -> float:
        """The current table's mismatch on the training episodes."""
        return self.archive.candidates[self.current].mismatch

    @property
    def gain(self) -> Money | None:
        """In a revenue session, what the current table earns on the weeks that editors see."""
        return self.archive.candidates[self.current].gain

    def add(self, event: Event) -> None:
        """Apply an event that has passed `protocol.check_event`."""
        before = self.position.current
        self._fold(event)
        if isinstance(event, Proposed):
            self._agent_has_edited |= event.origin == "agent"
        if self.position.current != before:
            self.chosen_by_hand = self._is_by_hand(event)

    def _is_by_hand(self, event: Event) -> bool:
        """Whether a person moved the table.

        The commands `apply` and `undo` serve people and outside agents alike. They count as a
        person's on a hotel's own grid. Elsewhere the selector picks for an agent, as in the paper.
        """
        if isinstance(event, Proposed) and event.restart is not None:
            return False
        return self.conditions.from_grid or not self._agent_has_edited

    def _fold(self, event: Event) -> None:
        self.usage.add(event, locked=self.lock is not None or self._waits_for_study(event))
        if self.conditions.minutes and self.deadline is None:
            self.deadline = event.time + 60 * self.conditions.minutes
        if isinstance(event, Proposed):
            entry = self._entry(event)
            self.archive.entries.append(entry)
            self.archive.candidates.append(entry)
            self.best.offer(entry)
            self.position.add(event.candidate, entry, accepted=event.accepted)
            if event.probe:
                self.position.pending = None
        elif isinstance(event, Refused):
            self.archive.entries.append(self._entry(event))
            self.position.pending = None
        elif isinstance(event, Decided):
            self.deciders[event.who] = None
            self.position.decide(event)
        elif isinstance(event, Kept):
            self.deciders[event.who] = None
            self.rules = self.rules.keeping(event.cells, event.keep)
            self.position.settle()
        elif isinstance(event, TrafficShown):
            self.conditions = replace(self.conditions, cell_traffic=True)
            self.archive.late_traffic = {n: pack(visits) for n, visits in event.earlier.items()}
        elif isinstance(event, Turn):
            self.turn, self.ended = event, None
            self.turns.append(event)
            self.position.settle()
            self._use(event.settings)
        elif isinstance(event, Adjusted):
            self._use(event.settings)
        elif isinstance(event, Ended):
            self.ended = event
        elif isinstance(event, HandedIn):
            self.handed_in = True
        elif isinstance(event, Locked):
            self.lock = event
            if event.tidied:
                self._add_given(event.tidied, "selector", event.time)
        elif isinstance(event, Audited):
            self.result, self.money = event.result, event.money

    def _waits_for_study(self, event: Event) -> bool:
        """Whether the time before this event was spent waiting for a trial's other arms."""
        return self._in_study and isinstance(event, Locked)

    def _use(self, settings: ModelSettings | None) -> None:
        self.model_settings = settings or USUAL_SETTINGS
        if settings and settings not in self.settings_used:
            self.settings_used.append(settings)

    def _add_given(self, given: Given, who: str, time: float) -> Entry:
        number = self.last_candidate + 1
        event = Proposed(time, number, given.parent, who, "editor", given.patch, given.evaluation)
        self.archive.candidates.append(entry := self._entry(event))
        self._given += 1
        return entry

    def _entry(self, event: Proposed | Refused) -> Entry:
        made = event if isinstance(event, Proposed) else None
        scores = made.evaluation if made else None
        return Entry(
            id=made.candidate if made else None,
            parent=event.parent,
            who=event.who,
            origin=made.origin if made else "editor",
            time=event.time,
            patch=event.patch,
            anchor=self.position.anchor,
            turn=None if event.restart is None else self.turn,
            restart=event.restart or 0,
            step=event.step or 0,
            memo=event.memo,
            exchange=event.exchange,
            refusal=event.reason if isinstance(event, Refused) else "",
            mismatch=scores.loss if scores and not scores.gain else math.inf,
            gain=scores.gain if scores else None,
            loss=scores.loss if scores else math.inf,
            digest=scores.digest if scores else "",
            counts=pack(scores.counts) if scores else b"",
            traffic=pack(scores.traffic) if scores and scores.traffic else None,
        )
