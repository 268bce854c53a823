"""A fit in plain words: what was read, what was assumed, and how far to trust it."""

from enum import StrEnum

import numpy as np
from msgspec import Struct

from ..files.reservations.stays import Doubt, Stays
from ..model.axes import ladder_text
from ..model.season_names import short_names
from ..text import listed, one_line, plural
from . import curve_check
from .closures import runs_of
from .curve_check import Figures
from .demand import ELASTICITIES
from .hotel import Fitted, SeasonSummary
from .nights import span_words
from .price_check import not_in_force
from .simulator_fit import MarketResult

ONE_ROOM_TYPE = "The simulator has one room type, and sells nights one by one."
REVPAR_MISS = 0.03
OCCUPANCY_MISS = 0.02
"""The simulator is rough if it misses a season by this much, and poor at 2.5 times as much."""
ROUGH = (1.5, 2.0)
POOR = (2.5, 6.0)
"""Simulated booking curves are rough, or poor, if their distance from the real ones is this many
times the distance between real weeks, and also this many points of occupancy more."""
MOST_OF_A_YEAR = 300


class Trust(StrEnum):
    GOOD = "good"
    ROUGH = "rough"
    POOR = "poor"


class Fit(Struct, frozen=True, kw_only=True):
    """What `fit` found. It holds sums over nights, and nothing of any one guest."""

    name: str
    rooms: int
    days: int
    last_day: int
    prices: tuple[float, ...]
    currency: str
    first_night: str
    last_night: str
    nights: int
    """The number of nights from the first to the last on which the hotel was open."""
    revenue: float
    """The room revenue of those nights."""
    closed: list[str]
    """The runs of nights that were left out as closures."""
    rows: int
    left_out: dict[str, int]
    """How many of the rows were left out, by cause."""
    unread: list[str]
    """The sheets and title lines that were not read as reservations."""
    columns: dict[str, str]
    seasons: list[SeasonSummary]
    markets: list[MarketResult]
    """The simulator's fit to each season. It is empty if there is `no_simulator`."""
    no_simulator: str
    real: Figures
    simulated: Figures | None
    distance: float | None
    """How far simulated books are from real ones on held-out weeks, in points of occupancy."""
    real_distance: float | None
    reading_trust: Trust
    """How far money that is worked out from the reservations can be trusted."""
    reading_warnings: list[str]
    trust: Trust
    """The worse of `reading_trust` and the trust in the simulator."""
    verdict: str
    warnings: list[str]
    """The `reading_warnings`, and then those about the simulator."""
    notes: list[str]
    """What a manager needs to know, to compare the figures with their own."""
    measured: list[str]
    assumed: list[str]
    chosen: list[str]
    files: dict[str, str] = {}
    """The path of each file that was written, such as the `scenario` and the `report`."""


def trust_given(doubts: list[Doubt]) -> Trust:
    if any(doubt.serious for doubt in doubts):
        return Trust.POOR
    return Trust.ROUGH if doubts else Trust.GOOD


def sensitivity_text(fitted: Fitted, given: float | None) -> str:
    if given:
        return f"Price elasticity was set to {given:g}. Every gain depends on that."
    each = listed([f"{result.name} {result.elasticity:g}" for result in fitted.results])
    return (
        "Bookings cannot tell price sensitivity, so the past price level is taken to have been the "
        "best one." + (f" In the simulator, that gives these elasticities: {each}." if each else "")
    )


def account_of(name: str, fitted: Fitted, stays: Stays, elasticity: float | None) -> Fit:
    """Sum up a fitted hotel. `elasticity` is the one that the user gave, if any."""
    axes, results, nights = fitted.axes, fitted.results, fitted.nights.size
    tests = [(r.held_out.distance, r.held_out.real_distance) for r in results if r.held_out]
    distance, real_distance = np.mean(tests, axis=0).tolist() if tests else (None, None)
    reading = _doubts_about_reservations(fitted, stays)
    doubts = reading + _doubts_about_simulator(results, solved=not elasticity)
    doubts += _doubts_about_curves(distance, real_distance)
    left_out, closed = _left_out(fitted, stays), list(map(span_words, runs_of(fitted.closed)))
    weights = [season.nights for season in fitted.seasons]
    return Fit(
        name=name,
        rooms=axes.rooms,
        days=axes.days,
        last_day=axes.last_day,
        prices=axes.prices,
        currency=axes.currency,
        first_night=str(fitted.first_night),
        last_night=str(fitted.last_night),
        nights=nights,
        revenue=round(fitted.real.revpar * axes.rooms * nights, 2),
        closed=closed,
        rows=stays.rows,
        left_out=left_out,
        unread=stays.unread,
        columns=stays.columns,
        seasons=fitted.seasons,
        markets=results,
        no_simulator=fitted.no_simulator,
        real=fitted.real,
        simulated=curve_check.mixed([r.simulated for r in results], weights) if results else None,
        distance=distance,
        real_distance=real_distance,
        reading_trust=trust_given(reading),
        reading_warnings=[doubt.text for doubt in reading],
        trust=trust_given(doubts),
        verdict=_verdict(trust_given(doubts), distance, real_distance),
        warnings=[doubt.text for doubt in doubts],
        notes=_notes(fitted, stays, left_out, closed),
        measured=[
            f"{plural(nights, 'night')}, {fitted.first_night} to {fitted.last_night}. "
            + _rows_text(stays.rows, left_out),
            "Each season's booking curve, cancellations, rooms already on the books and past "
            "prices.",
        ],
        assumed=[sensitivity_text(fitted, elasticity), *stays.notes, ONE_ROOM_TYPE],
        chosen=[
            *(one_line(choice, 2000) for choice in fitted.choices),
            f"The ladder is {ladder_text(axes.prices)}.",
            "Columns: " + ", ".join(f"{role}={name}" for role, name in stays.columns.items()) + ".",
        ],
    )


def _verdict(trust: Trust, distance: float | None, real_distance: float | None) -> str:
    verdict = {
        Trust.GOOD: "The fit follows the reservations closely.",
        Trust.ROUGH: "The fit is rough: treat revenue figures as a guide, not a forecast.",
        Trust.POOR: "The fit is too poor to trust. Do not change prices on its word.",
    }[trust]
    if distance is None:
        return verdict
    return (
        f"{verdict} On held-out weeks, simulated books are {distance:.1f} points of occupancy from "
        f"the real ones, and the other real weeks are {real_distance:.1f} from them."
    )


def _left_out(fitted: Fitted, stays: Stays) -> dict[str, int]:
    first, last = fitted.nights[[0, -1]]
    outside = int(((stays.arrival > last) | (stays.arrival + stays.nights <= first)).sum())
    return ({"outside those nights": outside} if outside else {}) | stays.left_out


def _rows_text(rows: int, left_out: dict[str, int]) -> str:
    causes = "; ".join(f"{cause} ({count:,})" for cause, count in left_out.items())
    used = f"It used {rows - sum(left_out.values()):,} of {plural(rows, 'row')}."
    return f"{used} Left out: {causes}." if causes else used


def _notes(fitted: Fitted, stays: Stays, left_out: dict[str, int], closed: list[str]) -> list[str]:
    notes = [_rows_text(stays.rows, left_out)]
    if closed:
        notes.append(
            f"Nobody stayed on {plural(fitted.closed.size, 'night')} ({listed(closed, 4)}), so "
            "those are left out as closed. If the hotel was open, pass --confirm open."
        )
    if (stays.cancelled < 0).all() and not any("cancel" in cause for cause in left_out):
        notes.append("The export shows no cancellations, so every row counts as a stay.")
    if stays.unread:
        notes.append(f"Not read: {'; '.join(stays.unread)}.")
    return notes + fitted.notes


def _doubts_about_reservations(fitted: Fitted, stays: Stays) -> list[Doubt]:
    """List the doubts that bear on the money of a repair. Its reports repeat them."""
    texts = []
    names = dict(zip(short_names(fitted.axes.markets), fitted.seasons, strict=True))
    if text := not_in_force({name: s.prices for name, s in names.items() if s.prices}):
        texts.append(text)
    if not fitted.whole_year and fitted.nights.size < MOST_OF_A_YEAR:
        texts.append(
            f"The export covers only {fitted.nights.size} nights, {span_words(fitted.nights)}, "
            "and says nothing of other dates."
        )
    if empty := [name for name, season in names.items() if not season.nights]:
        texts.append(
            f"The export has no nights in {listed(empty, 24)}, so those prices are left unchanged."
        )
    return [*stays.doubts, *(Doubt(text, serious=False) for text in texts)]


def _doubts_about_simulator(results: list[MarketResult], *, solved: bool) -> list[Doubt]:
    """`solved` says that the elasticities were solved for, and not given by the user."""
    doubts = []
    for result in results:
        ours, theirs = result.simulated, result.real
        miss = max(
            abs(ours.revpar / theirs.revpar - 1) / REVPAR_MISS,
            abs(ours.occupancy - theirs.occupancy) / OCCUPANCY_MISS,
        )
        if miss > 1:
            text = f"In {result.name}, the simulator cannot reach the real occupancy and RevPAR."
            doubts.append(Doubt(text, serious=miss > 2.5))
        if solved and not ELASTICITIES[0] < result.elasticity < ELASTICITIES[1]:
            text = (
                f"In {result.name}, no plausible elasticity makes the past price level the best. "
                "Simulated gains there may be wishful; see --elasticity."
            )
            doubts.append(Doubt(text, serious=False))
    return doubts


def _doubts_about_curves(distance: float | None, real: float | None) -> list[Doubt]:
    if distance is None or real is None:
        return []
    rough, poor = (distance > max(times * real, real + points) for times, points in (ROUGH, POOR))
    text = "Simulated booking curves stray from the real ones. More seasons may help."
    return [Doubt(text, serious=poor)] if rough else []
