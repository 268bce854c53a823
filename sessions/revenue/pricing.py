"""Price a session's tables by the backtest. Importing this loads numba."""

from functools import lru_cache

import numpy as np

from ...audit.money import MOST_PRICED, MoneyAudit, money_verdict
from ...engine.backtest.backtest import Backtest
from ...engine.backtest.earnings import SeenEarnings
from ...engine.backtest.period import Weeks
from ...engine.model.axes import Axes, Table
from ...engine.model.changes import few_edits, without
from ...engine.model.money import Money
from ...engine.model.reservations import Reservations
from ..store.archive import digest
from ..store.events import Evaluation, Locked, now
from ..store.state import State

type Levels = tuple[tuple[tuple[int, ...], ...], ...]


class Pricing:
    """The `Judge` of a revenue session. Only `audit` and `backtest` reach the held-back weeks."""

    def __init__(self, reservations: Reservations, axes: Axes, start: Levels) -> None:
        self._summary = reservations.summary(len(axes.markets))
        self.backtest = Backtest(
            reservations, axes, axes.table(np.array(start, np.uint8).tobytes())
        )
        self.earnings = SeenEarnings(self.backtest, self._summary.period)

    def prepare(self) -> None:
        """Making the backtest has done all the preparing."""

    def evaluate(self, table: Table, cell_traffic: bool) -> Evaluation:
        return Evaluation(digest=digest(table.tobytes()), gain=self.earnings.gain(table))

    def select(self, state: State, *, safe: bool) -> tuple[int, Table]:
        """The operator has seen the money, so the audit always takes the current table."""
        return state.current, state.table

    def lock(self, state: State, candidate: int | None, *, safe: bool) -> Locked:
        return Locked(now(), state.current if candidate is None else candidate, state.current)

    def seen_gains(self, table: Table) -> tuple[Money, ...]:
        return self.change_gains(table, Weeks.SEEN)

    def change_gains(self, table: Table, weeks: Weeks) -> tuple[Money, ...]:
        """What each change adds to the others, in the order of `few_edits`."""
        backtest = self.backtest
        start, axes = backtest.start, backtest.axes
        if len(edits := few_edits(start, table, axes)) > MOST_PRICED:
            return ()
        whole = backtest.gain_by_night(table)
        others = (backtest.gain_by_night(without(edit, start, table, axes)) for edit in edits)
        return tuple(backtest.period.gain(whole - rest, weeks) for rest in others)

    def audit(self, table: Table) -> MoneyAudit:
        backtest = self.backtest
        gain, held_out = (backtest.gain(table, weeks) for weeks in (Weeks.ALL, Weeks.HELD_BACK))
        return MoneyAudit(
            currency=backtest.axes.currency,
            nights=self._summary.nights,
            revenue=round(backtest.revenue, 2),
            verdict=money_verdict(gain, held_out, changed=bool((table != backtest.start).any())),
            gain=gain,
            held_out=held_out,
            change_gains=self.change_gains(table, Weeks.ALL),
        )


pricing_for = lru_cache(maxsize=1)(Pricing)
"""A new session is priced once for its header and again when it is opened."""
