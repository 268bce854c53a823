"""Describe a hotel from its reservations: its seasons, its past prices, and its demand."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from ..arrays import Floats, Ints
from ..errors import BadInput
from ..files.reservations.stays import Stays
from ..files.reservations.values import NO_DATE
from ..model.axes import Axes, Table
from ..model.reservations import STAYED, Bookings
from ..model.scenario import Market
from .choose_seasons import choose_seasons
from .curve_check import Figures, real_figures
from .frame import FitOptions, Frame, choose_frame
from .history import implied_prices, ladder_for, nearest_levels
from .nights import Books, books_of, nights_to_fit
from .price_check import PriceCheck, check_prices
from .seasons import Seasons, assign_seasons
from .simulator_fit import MarketResult, fit_market, fitted_weeks, obstacle_to_simulating


class SeasonSummary(Struct, frozen=True, kw_only=True):
    name: str
    dates: str
    nights: int
    """A season with no nights in the export cannot be priced, and is left unchanged."""
    real: Figures | None
    prices: PriceCheck | None
    """How closely guests' prices followed the user's grid, if there is one and enough was sold."""


class Fitted(Struct, frozen=True, kw_only=True):
    axes: Axes
    markets: list[Market]
    history: Table
    """The grid that the prices paid imply."""
    seasons: list[SeasonSummary]
    seasons_chosen: bool
    real: Figures
    results: list[MarketResult]
    """The simulator's fit to each season. It is empty if there is `no_simulator`."""
    no_simulator: str
    nights: Ints
    """The open nights, as ordinals."""
    closed: Ints
    whole_year: bool
    bookings: Bookings
    choices: list[str]
    notes: list[str]

    @property
    def first_night(self) -> date:
        return date.fromordinal(int(self.nights[0]))

    @property
    def last_night(self) -> date:
        return date.fromordinal(int(self.nights[-1]))


class Calendar(NamedTuple):
    """The nights to fit, with their seasons and the rooms that were reserved as each drew near."""

    nights: Ints
    closed: Ints
    frame: Frame
    books: Books
    seasons: Seasons


def lay_out_calendar(stays: Stays, options: FitOptions) -> Calendar:
    """Choose the nights and their seasons, or raise `Unanswered` if the user must be asked."""
    nights, closed = nights_to_fit(stays, options.since, never_closed=options.never_closed)
    frame = choose_frame(stays, nights, options)
    books = books_of(stays, nights, frame.axes.days, frame.axes.last_day)
    if not books.revenue.any():
        raise BadInput("no stay on these nights was paid for. Export more months.")
    return Calendar(nights, closed, frame, books, _seasons(frame, nights, books.revenue))


def fit_hotel(
    stays: Stays, calendar: Calendar, options: FitOptions, progress: Callable[[int, int], object]
) -> Fitted:
    """Work out each season's past prices, and fit the simulator's demand if that is possible."""
    nights, closed, frame, books, seasons = calendar
    axes, fitted = frame.axes, fitted_weeks(nights)
    members = [seasons.of_night == number for number in range(len(axes.markets))]
    own_books = [books.of(member) for member in members]
    prices = np.stack([_past_prices(frame, n, own, books) for n, own in enumerate(own_books)], 2)
    if not frame.has_ladder:
        axes = replace(axes, prices=ladder_for(prices))
    history = axes.table(nearest_levels(prices, axes.prices).tobytes())
    obstacle = obstacle_to_simulating(axes, books, seasons, fitted)
    a_year = min(1, 365 / nights.size)  # a history of over a year has some dates twice
    markets, summaries = [], []
    for number, (name, member) in enumerate(zip(axes.markets, members, strict=True)):
        own, count, dates = own_books[number], int(member.sum()), seasons.dates[number]
        markets.append(Market(name, 1, 0, max(round(count * a_year), 1) if count else None, dates))
        grid = None if frame.table is None else np.array(axes.prices)[frame.table[:, :, number]]
        summaries.append(
            SeasonSummary(
                name=name,
                dates=dates,
                nights=count,
                real=real_figures(own, axes.rooms) if count else None,
                prices=None if grid is None else check_prices(own, grid, axes),
            )
        )

    def fit_season(number: int) -> tuple[Market, MarketResult]:
        past, seen = history[:, :, number], fitted[members[number]]
        return fit_market(markets[number], own_books[number], axes, past, seen, options.elasticity)

    results: list[MarketResult] = []
    with ThreadPoolExecutor(os.process_cpu_count()) as threads:
        jobs = [] if obstacle else [threads.submit(fit_season, n) for n in range(len(markets))]
        try:
            for number, job in enumerate(jobs):
                progress(number, len(jobs))
                markets[number], result = job.result()
                results.append(result)
        finally:  # After Ctrl+C or an error, seasons that have not begun are dropped.
            threads.shutdown(cancel_futures=True)
    return Fitted(
        axes=axes,
        markets=markets,
        history=history,
        seasons=summaries,
        seasons_chosen=seasons.chosen,
        real=real_figures(books, axes.rooms),
        results=results,
        no_simulator=obstacle,
        nights=nights,
        closed=closed,
        whole_year=_is_whole_year(np.union1d(nights, closed)),
        bookings=_bookings(stays, nights),
        choices=frame.choices,
        notes=frame.notes,
    )


def _seasons(frame: Frame, nights: Ints, revenue: Floats) -> Seasons:
    names = frame.axes.markets
    if frame.dates is not None:
        return assign_seasons(names, frame.dates, frame.by_strength, nights, revenue)
    of_night, dates = choose_seasons(nights, revenue, fitted_weeks(nights), len(names))
    return Seasons(dates, of_night, chosen=True)


def _past_prices(frame: Frame, season: int, own: Books, every: Books) -> Floats:
    """One season's prices, by [time band, occupancy band], as far as what was paid shows them."""
    if own.revenue.any():
        return implied_prices(own, frame.axes)
    if frame.table is None:
        return implied_prices(every, frame.axes)
    return np.asarray(np.array(frame.axes.prices)[frame.table[:, :, season]])


def _is_whole_year(period: Ints) -> bool:
    """Tell whether the period's nights, open or closed, make up one year."""
    return 360 <= period.size <= 366


def _bookings(stays: Stays, nights: Ints) -> Bookings:
    """Return the reservations that held a room on these nights, even if later cancelled.

    They are sorted by their own values, so that the order of an export's rows changes no result.
    """
    stayed = stays.cancelled == NO_DATE
    bookings = Bookings(
        booked=stays.booked,
        arrival=stays.arrival,
        nights=stays.nights,
        rooms=stays.rooms,
        cancelled=np.where(stayed, STAYED, stays.cancelled),
        fixed=stays.fixed,
        rate=np.where(stayed, stays.rate, 0),
    )
    inside = (stays.arrival <= nights[-1]) & (stays.arrival + stays.nights > nights[0])
    bookings = bookings.take(inside & (stayed | (stays.cancelled > stays.booked)))
    return bookings.take(np.lexsort(bookings[::-1]))
