"""What a table would have earned over the start table, night by night and case by case."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..model.axes import Axes, Table
from ..model.grid import Grid
from ..model.money import Money
from ..model.reservations import Reservations
from . import cases
from .kernels import FLEXIBLE, Guests, Prices, Response, count_room_nights, play_again
from .lanes import WIDTH
from .period import Period, Weeks
from .requests import LONGEST_LEAD, demand_of

NUDGE = 0.04
"""To find a season's elasticity, all prices are tried this much higher and this much lower."""
ELASTICITY_STEP = 1 / 32
"""Elasticities are whole multiples of this, so that the rounding of a rate cannot move them."""


class _Bands:
    """The bands of a grid, laid over the nights of a period."""

    def __init__(self, grid: Grid, axes: Axes, period: Period, longest_lead: int) -> None:
        day = (axes.furthest - np.arange(longest_lead + 1)).clip(0, axes.days - 1)
        self._row_of_lead = (np.searchsorted(grid.first_days, day, "right") - 1).astype(np.uint32)
        self._row_of_night = (period.season * len(grid.first_days)).astype(np.uint32)
        self._ramps = np.array(grid.first_sold, np.float32) - np.float32(1)

    def prices(self, by_cell: Floats) -> Prices:
        """Arrange prices [time band, occupancy band, season] for the kernels."""
        rows = by_cell.transpose(2, 0, 1).reshape(-1, self._ramps.size)
        steps = rows.copy()
        steps[:, 1:] -= rows[:, :-1]
        return Prices(
            np.ascontiguousarray(steps, np.float32),
            self._ramps,
            self._row_of_night,
            self._row_of_lead,
        )


class Backtest:
    """A hotel's reservations, ready to be played under any table. Threads may share it."""

    def __init__(self, reservations: Reservations, axes: Axes, start: Table) -> None:
        bookings = reservations.bookings()
        self.axes, self.start = axes, start
        self.period = period = Period(reservations, len(axes.markets), cases.roughness(axes.rooms))
        self._ladder = np.array(axes.prices)
        longest = int((bookings.arrival + bookings.nights - bookings.booked).max())
        own = Grid.of(start, axes)
        old = reservations.in_force or own
        self._bands = _Bands(own, axes, period, longest)
        self._old_bands = _Bands(old, axes, period, longest)
        self._old_prices = self._ladder[np.array(old.levels)]
        in_force = self._old_bands.prices(self._old_prices)
        self.demand = demand_of(bookings, period, axes.rooms, in_force)
        self._scratch: list[NDArray[np.float32]] = []
        """Arrays for the kernel to work in. Each call borrows one, so calls can run at once."""
        self._traits = np.array(
            [(case.odds, case.choosy, 1 / (cases.TIGHT * axes.rooms)) for case in cases.CASES],
            np.float32,
        ).T.copy()
        self._by_lead = self._lead_factors([case.late for case in cases.CASES])
        if reservations.elasticity:
            middle = np.full((period.seasons, WIDTH), reservations.elasticity)
        else:
            middle = self._elasticities_of_past_prices()
        self.elasticities: Floats = middle * [case.sensitivity for case in cases.CASES]
        """[season, case]: the per cent of bookings that are lost when prices rise by 1%."""
        self.response = self._response(self.elasticities)
        self._at_start = self._play(self.prices_of(start), self.response)

    @property
    def revenue(self) -> float:
        """What the hotel really earned on all the nights."""
        return float(self.demand.revenue.sum())

    def prices_of(self, table: Table) -> Prices:
        return self._bands.prices(self._ladder[table])

    def gain_by_night(self, table: Table) -> Floats:
        """What the table earns over the start table, as [night, case]."""
        return self._play(self.prices_of(table), self.response) - self._at_start

    def gain(self, table: Table, weeks: Weeks) -> Money:
        return self.period.gain(self.gain_by_night(table), weeks)

    def gain_over(self, table: Table, other: Table, weeks: Weeks) -> Money:
        return self.period.gain(self.gain_by_night(table) - self.gain_by_night(other), weeks)

    def mean_gain_if(
        self,
        table: Table,
        *,
        sensitivity: float = 1,
        late: float | None = None,
        refill: bool = True,
    ) -> float:
        """The table's gain on all weeks, with one assumption changed in every case.

        `sensitivity` multiplies every elasticity, and `late` replaces each case's own. Without
        `refill`, no guest was ever turned away, so nobody takes the rooms that a rise leaves free.
        """
        response, guests = self._response(self.elasticities * sensitivity), self.demand.guests
        if late is not None:
            response = response._replace(by_lead=self._lead_factors([late] * WIDTH))
        if not refill:
            guests = guests._replace(weight=np.zeros_like(guests.weight))
            response = response._replace(
                traits=self._traits * np.array([[1], [0], [1]], np.float32)
            )
        new, old = (self._play(self.prices_of(t), response, guests) for t in (table, self.start))
        return self.period.gain(new - old, Weeks.ALL).value

    def room_nights(self, weeks: Weeks) -> Floats:
        """The room-nights that were really sold at the posted price, shaped like a table."""
        prices, (times, bands, seasons) = self.prices_of(self.start), self.axes.shape
        weight = self.period.scaled(np.ones((self.period.open.size, 1)), weeks)[:, 0].copy()
        sold, band_of = np.zeros(prices.steps.shape), self.axes.occupancy_band.copy()
        count_room_nights(
            self.demand.requests, self.demand.guests.rate, prices, band_of, weight, sold
        )
        return sold.reshape(seasons, times, bands).transpose(1, 2, 0)

    def _play(self, prices: Prices, response: Response, guests: Guests | None = None) -> Floats:
        requests, usual_guests, limits, _ = self.demand
        gain = np.zeros_like(limits)
        try:
            taken = self._scratch.pop()
        except IndexError:
            taken = np.empty_like(usual_guests.real_room)
        play_again(requests, guests or usual_guests, response, prices, limits, taken, gain)
        self._scratch.append(taken)
        return gain.astype(np.float64)

    def _response(self, elasticities: Floats) -> Response:
        return Response(elasticities.astype(np.float32), self._by_lead, self._traits)

    def _lead_factors(self, late: list[float]) -> NDArray[np.float32]:
        """Each case's factor on the elasticity, as [days before arrival, case].

        It is `1 + (late − 1) × exp(−days / 20)`, rescaled so that its mean over guests is 1.
        """
        fading = np.exp(-np.arange(LONGEST_LEAD + 1) / cases.LATE_DAYS).round(4)
        factors = 1 + (np.array(late) - 1) * fading[:, None]
        requests, guests = self.demand[:2]
        counted = (requests.kind == FLEXIBLE) & (guests.rate > 0)
        weights = np.bincount(guests.lead[counted], minlength=LONGEST_LEAD + 1) + 1e-9
        return np.asarray(factors / np.average(factors, 0, weights), np.float32)

    def _elasticities_of_past_prices(self) -> Floats:
        """For each season and case, the elasticity at which the past level of prices was the best.

        That is where raising all prices a little earns the same as lowering them. It is found by
        halving the range, on the weeks that editors see.
        """
        least, most = cases.ELASTICITIES
        up, down = (self._old_bands.prices(self._old_prices * by) for by in (1 + NUDGE, 1 - NUDGE))
        found, width = np.full((self.period.seasons, WIDTH), least), most - least
        while (width := width / 2) >= ELASTICITY_STEP:
            response = self._response(found + width)
            raising = self._play(up, response) - self._play(down, response)
            found += width * (self.period.by_season(raising, Weeks.SEEN) > 0)
        return found
