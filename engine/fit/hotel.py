"""Fit the whole hotel, and test the method on weeks that it has not seen."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from .. import limits
from ..errors import BadInput
from ..files.reservations.stays import Stays
from ..model.axes import Axes, Table
from ..model.scenario import Market
from . import curve_check
from .curve_check import Curve, Figures
from .demand import MarketFit
from .frame import FitOptions, choose_frame
from .history import implied_prices, ladder_for, nearest_levels
from .nights import Books, books_of, complete_nights
from .seasons import seasons_of

HELD_OUT_EVERY = 4
"""Weeks."""
FEWEST_ROOM_NIGHTS = 50
"""Sold in a market."""


class HeldOut(Struct, frozen=True, kw_only=True):
    """A fit to the other weeks, against the held-out ones."""

    nights: int
    real: Figures
    simulated: Figures
    distance: float
    real_distance: float
    """Between the real nights of the other weeks and the held-out ones."""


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


class Fitted(Struct, frozen=True, kw_only=True):
    axes: Axes
    markets: list[Market]
    history: Table
    results: list[MarketResult]
    first_night: date
    last_night: date
    choices: list[str]


def fit_hotel(stays: Stays, options: FitOptions, progress: Callable[[int, int], object]) -> Fitted:
    nights = complete_nights(stays, options.since)
    frame = choose_frame(stays, nights, options)
    axes, count = frame.axes, len(frame.axes.markets)
    if axes.rooms**2 * axes.days * count > limits.RECURSION:
        raise BadInput(
            f"{axes.rooms:,} rooms over {axes.days} days are too many. Pass fewer --days."
        )
    books = books_of(stays, nights, axes.days, axes.last_day)
    fitted = (nights - nights[0]) // 7 % HELD_OUT_EVERY != HELD_OUT_EVERY - 1
    season, dates = seasons_of(nights, books.revenue, fitted, count)
    members = [season == frame.by_strength.index(number) for number in range(count)]
    for name, member in zip(axes.markets, members, strict=True):
        if (
            books.of(member & fitted).held[:, -1].sum() < FEWEST_ROOM_NIGHTS
            or not books.revenue[member & fitted].any()
        ):
            raise BadInput(
                f"too little history: {name} sold under {FEWEST_ROOM_NIGHTS} paid room-nights. "
                "Pass fewer --markets, or export more months."
            )
    prices = np.stack([implied_prices(books.of(member), axes) for member in members], axis=2)
    if not frame.has_ladder:
        axes = replace(axes, prices=ladder_for(prices))
    history = axes.table(nearest_levels(prices, axes.prices).tobytes())
    # A history of over a year has some dates twice.
    a_year = min(1, 365 / nights.size)
    markets, results = [], []
    for number, (name, member) in enumerate(zip(axes.markets, members, strict=True)):
        progress(number, count)
        own, words = books.of(member), dates[frame.by_strength.index(number)]
        fit = MarketFit(name, own, axes, history[:, :, number])
        market, elasticity = fit.fit(options.elasticity)
        markets.append(
            structs.replace(market, nights=max(round(member.sum() * a_year), 1), dates=words)
        )
        played = fit.played(market)
        results.append(
            MarketResult(
                name=name,
                dates=words,
                nights=int(member.sum()),
                elasticity=elasticity,
                real=curve_check.real_figures(own, axes.rooms),
                simulated=curve_check.simulated_figures(played, axes.rooms),
                real_curve=curve_check.curve_of(curve_check.chances_of(own), axes.rooms),
                simulated_curve=curve_check.curve_of(played.books, axes.rooms),
                held_out=_held_out(own, fitted[member], axes, options.elasticity),
            )
        )
    return Fitted(
        axes=axes,
        markets=markets,
        history=history,
        results=results,
        first_night=date.fromordinal(int(nights[0])),
        last_night=date.fromordinal(int(nights[-1])),
        choices=frame.choices,
    )


def _held_out(
    books: Books, fitted: NDArray[np.bool_], axes: Axes, elasticity: float | None
) -> HeldOut | None:
    if fitted.all():
        return None
    seen, unseen = books.of(fitted), books.of(~fitted)
    fit = MarketFit("seen", seen, axes, nearest_levels(implied_prices(seen, axes), axes.prices))
    played, real = fit.played(fit.fit(elasticity)[0]), curve_check.chances_of(unseen)
    return HeldOut(
        nights=len(unseen.held),
        real=curve_check.real_figures(unseen, axes.rooms),
        simulated=curve_check.simulated_figures(played, axes.rooms),
        distance=curve_check.distance(played.books, real, axes),
        real_distance=curve_check.distance(curve_check.chances_of(seen), real, axes),
    )
