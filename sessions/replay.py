"""Verify a session: validate and simulate everything again."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..engine.errors import PatchError, RepairError
from ..engine.text import one_line
from ..engine.validation import path_argument
from .goal import Judges
from .store.events import Audited, Event, Locked, Proposed, Refused, TrafficShown
from .store.formats import as_stored
from .store.protocol import check_event, patched
from .store.reading import WrongValue, reading
from .store.state import State

TOLERANCE = 1e-9


class Disagreement(RepairError):
    """A line of a session's file differs from what we get by working it out again."""


@dataclass(frozen=True)
class Replayed:
    lines: int
    evaluations: int
    audited: bool


def replay(path: str | Path, progress: Callable[[int], object] | None = None) -> Replayed:
    """Work out every figure in a session again, and check it against the file.

    Raises `Disagreement` at the first line that differs. `progress` is called with the number of
    each line.
    """
    path = path_argument("the session", path)
    with reading(path) as reader:
        header = reader.header()
        state = State(header)
        try:
            judges = Judges(header)
            judge = judges.of_goal
        except RepairError as error:
            raise reader.damaged(error) from None

        def disagree(error: RepairError) -> Disagreement:
            return Disagreement(f"{path}, line {reader.line}: does not replay: {error}")

        try:
            _compare(header.benchmark_counts, judges.benchmark_counts(), "benchmark_counts")
            start = judge.evaluate(state.archive.table(0), header.cell_traffic)
            _compare(header.evaluation, start, "evaluation")
            if carried := header.carried:
                found = judge.evaluate(patched(state, 0, carried.patch), header.cell_traffic)
                _compare(carried.evaluation, found, "carried")
        except RepairError as error:
            raise disagree(error) from None
        try:
            for event in reader.events():
                try:
                    _redo(event, state, judges)
                except RepairError as error:
                    raise disagree(error) from None
                if progress:
                    progress(reader.line)
        except WrongValue as error:
            raise Disagreement(error) from None
        return Replayed(reader.line, state.evaluations, state.audited)


def _redo(event: Event, state: State, judges: Judges) -> None:
    archive, judge = state.archive, judges.of_goal
    check_event(state, event)
    if isinstance(event, Proposed):
        table = patched(state, event.parent, event.patch)
        evaluation = judge.evaluate(table, state.conditions.cell_traffic)
        if evaluation.digest != event.evaluation.digest:
            raise RepairError("the patch does not give the recorded table.")
        _compare(event.evaluation, evaluation, "evaluation")
    elif isinstance(event, Refused) and event.patch:
        try:
            patched(state, event.parent, event.patch)
        except PatchError:
            pass
        else:
            raise RepairError("the refused patch is valid.")
    elif isinstance(event, TrafficShown):
        for candidate, visits in event.earlier.items():
            _compare(visits, judge.evaluate(archive.table(candidate), True).traffic, "earlier")
    elif isinstance(event, Locked):
        lock = judge.lock(state, None if event.tidied else event.candidate, safe=event.safe)
        _compare(event.selected, lock.selected, "selected")
        _compare(event.tidied, lock.tidied, "tidied")
    elif isinstance(event, Audited):
        fresh = judges.audit(state)
        if fresh.result and event.result:
            _compare(event.result, as_stored(fresh.result, event.result), "result")
        _compare(event.money, fresh.money, "money")
    state.add(event)


def _compare(stored: object, found: object, key: str) -> None:
    """Raise an error unless whole numbers are equal, and other numbers are within tolerance."""
    if stored == found:
        return
    if isinstance(stored, msgspec.Struct) and isinstance(found, msgspec.Struct):
        stored, found = msgspec.structs.asdict(stored), msgspec.structs.asdict(found)
    if isinstance(stored, list | tuple) and isinstance(found, list | tuple):
        stored, found = dict(enumerate(stored)), dict(enumerate(found))
    if isinstance(stored, dict) and isinstance(found, dict):
        if stored.keys() != found.keys():
            raise RepairError(f"{key} has other entries than the simulator gives.")
        for name in found:
            _compare(stored[name], found[name], f"{key}.{name}")
    elif not (
        isinstance(stored, float)
        and isinstance(found, float)
        and math.isclose(stored, found, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    ):
        # Only the stored value is named: a forged line must not draw out a held-out figure.
        raise RepairError(f"{key} is {one_line(str(stored), 40)}, and the simulator disagrees.")
