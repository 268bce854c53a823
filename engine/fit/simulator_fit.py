"""Fit the simulator's demand to each season, and test the method on weeks that it has not seen."""

import numpy as np
from msgspec import Struct, structs

from .. import limits
from ..arrays import Ints, Mask
from ..model.axes import Axes, Table
from ..model.scenario import Market
from . import curve_check
from .curve_check import Curve, Figures
from .demand import USUAL_ELASTICITY, MarketFit
from .history import implied_prices, nearest_levels
from .nights import Books
from .seasons import Seasons

HELD_OUT_EVERY = 4
"""One week in this many is left out of the fit that is tested."""
FEWEST_ROOM_NIGHTS = 50
"""The simulator needs this many room-nights sold in each season."""


class HeldOut(Struct, frozen=True, kw_only=True):
    """A fit to the other weeks, against the held-out ones."""

    nights: int
    real: Figures
    simulated: Figures
    distance: float
    real_distance: float
    """The same distance between the real nights of the other weeks and the held-out ones."""


class MarketResult(Struct, frozen=True, kw_only=True):
    name: str
    dates: str
    nights: int
    elasticity: float
    real: Figures
    simulated: Figures
    real_curve: Curve
    simulated_curve: Curve
    held_out: HeldOut | None


def fitted_weeks(nights: Ints) -> Mask:
    """Mark the nights that the tested fit may learn from."""
    return np.asarray((nights - nights[0]) // 7 % HELD_OUT_EVERY != HELD_OUT_EVERY - 1)


def obstacle_to_simulating(axes: Axes, books: Books, seasons: Seasons, fitted: Mask) -> str:
    """Say why the simulator cannot be fitted to this hotel, or return "" if it can."""
    seasons_count = len(axes.markets)
    for what, count, most in (
        ("prices", axes.levels, limits.SIMULATED_PRICES),
        ("seasons", seasons_count, limits.SIMULATED_MARKETS),
        (
            "steps, rooms × rooms × days × seasons",
            axes.rooms**2 * axes.days * seasons_count,
            limits.RECURSION,
        ),
    ):
        if count > most:
            return f"the hotel has {count:,} {what}, and the simulator's limit is {most:,}."
    for number, name in enumerate(axes.markets):
        own = (seasons.of_night == number) & fitted
        if books.held[own, -1].sum() < FEWEST_ROOM_NIGHTS or not books.revenue[own].any():
            return f"{name} sold under {FEWEST_ROOM_NIGHTS} paid room-nights."
    return ""


def fit_market(
    market: Market, books: Books, axes: Axes, past: Table, fitted: Mask, elasticity: float | None
) -> tuple[Market, MarketResult]:
    """Add demand to a market that has only its name, dates and nights.

    `books` and `fitted` are for its own nights, and `past` holds its past levels.
    """
    fit = MarketFit(market.name, books, axes, past)
    found, used = fit.fit(elasticity)
    played = fit.played(found)
    return structs.replace(found, nights=market.nights, dates=market.dates), MarketResult(
        name=market.name,
        dates=market.dates,
        nights=fitted.size,
        elasticity=used,
        real=curve_check.real_figures(books, axes.rooms),
        simulated=curve_check.simulated_figures(played, axes.rooms),
        real_curve=curve_check.curve_of(curve_check.chances_of(books), axes.rooms),
        simulated_curve=curve_check.curve_of(played.books, axes.rooms),
        held_out=_held_out(books, fitted, axes, elasticity),
    )


def _held_out(books: Books, fitted: Mask, axes: Axes, elasticity: float | None) -> HeldOut | None:
    if fitted.all():
        return None
    seen, unseen = books.of(fitted), books.of(~fitted)
    fit = MarketFit("seen", seen, axes, nearest_levels(implied_prices(seen, axes), axes.prices))
    # Under past prices the elasticity hardly matters, so the test does not solve for it.
    played, real = (
        fit.played(fit.fit(elasticity or USUAL_ELASTICITY)[0]),
        curve_check.chances_of(unseen),
    )
    return HeldOut(
        nights=len(unseen.held),
        real=curve_check.real_figures(unseen, axes.rooms),
        simulated=curve_check.simulated_figures(played, axes.rooms),
        distance=curve_check.distance(played.books, real, axes),
        real_distance=curve_check.distance(curve_check.chances_of(seen), real, axes),
    )
