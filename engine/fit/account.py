"""A fit in plain words: what was measured, what was assumed, and how far to trust it."""

from enum import StrEnum

import numpy as np
from msgspec import Struct

from ..files.reservations.stays import Stays
from ..model.axes import ladder_text
from ..model.season_names import short_names
from ..text import listed, one_line, plural
from . import curve_check
from .curve_check import Figures
from .demand import ELASTICITIES
from .hotel import Fitted, SeasonSummary
from .price_check import not_in_force
from .simulator_fit import MarketResult

ONE_ROOM_TYPE = "The model has one room type, and sells nights one by one."
REVPAR_MISS = 0.03
OCCUPANCY_MISS = 0.02
ROUGH = (1.5, 2.0)
POOR = (2.5, 6.0)
"""The curves' distance must be this many times the real nights' own, and these points more."""
_HARMLESS = (
    "blank",
    "no nights",
    "not chosen by --where",
    "never confirmed",
    "cancelled, with no date",
)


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
    rows: int
    left_out: dict[str, int]
    """Rows, by cause."""
    columns: dict[str, str]
    seasons: list[SeasonSummary]
    markets: list[MarketResult]
    """The simulator's fit to each season. It is empty if there is `no_simulator`."""
    no_simulator: str
    real: Figures
    simulated: Figures | None
    distance: float | None
    """Between simulated and real books on held-out weeks, in points of occupancy."""
    real_distance: float | None
    trust: Trust
    verdict: str
    warnings: list[str]
    measured: list[str]
    assumed: list[str]
    chosen: list[str]
    files: dict[str, str] = {}
    """The paths of the `scenario`, the `history` grid and the `report`."""


def sensitivity_text(fitted: Fitted, given: float | None) -> str:
    if given:
        return f"Price elasticity was set to {given:g}. Every gain depends on that."
    each = listed([f"{result.name} {result.elasticity:g}" for result in fitted.results])
    return (
        "Bookings cannot tell price sensitivity, so the past price level is taken to have been the "
        f"best one. That gives these elasticities: {each}."
    )


def account_of(name: str, fitted: Fitted, stays: Stays, elasticity: float | None) -> Fit:
    axes, results = fitted.axes, fitted.results
    tests = [(r.held_out.distance, r.held_out.real_distance) for r in results if r.held_out]
    distance, real_distance = np.mean(tests, axis=0).tolist() if tests else (None, None)
    doubts = _doubts(fitted, stays, distance, real_distance, solved=not elasticity)
    trust = max((trust for trust, _ in doubts), key=list(Trust).index, default=Trust.GOOD)
    verdict = {
        Trust.GOOD: "The fit follows the reservations closely.",
        Trust.ROUGH: "The fit is rough: treat revenue figures as a guide, not a forecast.",
        Trust.POOR: "The fit is too poor to trust. Do not change prices on its word.",
    }[trust]
    if distance is not None:
        verdict += (
            f" On held-out weeks, simulated books are {distance:.1f} points of occupancy from the "
            f"real ones, and the other real weeks are {real_distance:.1f} from them."
        )
    nights = [season.nights for season in fitted.seasons]
    first, last = fitted.first_night.toordinal(), fitted.last_night.toordinal()
    outside = int(((stays.arrival > last) | (stays.arrival + stays.nights <= first)).sum())
    left_out = ({"outside those nights": outside} if outside else {}) | stays.left_out
    used = stays.rows - sum(left_out.values())
    causes = "; ".join(f"{cause} ({count:,})" for cause, count in left_out.items())
    return Fit(
        name=name,
        rooms=axes.rooms,
        days=axes.days,
        last_day=axes.last_day,
        prices=axes.prices,
        currency=axes.currency,
        first_night=str(fitted.first_night),
        last_night=str(fitted.last_night),
        rows=stays.rows,
        left_out=left_out,
        columns=stays.columns,
        seasons=fitted.seasons,
        markets=results,
        no_simulator=fitted.no_simulator,
        real=fitted.real,
        simulated=curve_check.mixed([r.simulated for r in results], nights) if results else None,
        distance=distance,
        real_distance=real_distance,
        trust=trust,
        verdict=verdict,
        warnings=[text for _, text in doubts],
        measured=[
            f"{plural(sum(nights), 'night')}, {fitted.first_night} to {fitted.last_night}, from "
            f"{used:,} of {plural(stays.rows, 'row')}."
            + (f" Left out: {causes}." if causes else ""),
            "Booking curves, cancellations, rooms already on the books and past prices, for each "
            "market. Demand is then scaled to the real occupancy and revenue, so only the held-out "
            "weeks are a test.",
        ],
        assumed=[sensitivity_text(fitted, elasticity), *stays.notes, ONE_ROOM_TYPE],
        chosen=[
            *(one_line(choice, 2000) for choice in fitted.choices),
            f"The ladder is {ladder_text(axes.prices)}.",
            "Columns: " + ", ".join(f"{role}={name}" for role, name in stays.columns.items()) + ".",
        ],
    )


def _doubts(
    fitted: Fitted, stays: Stays, distance: float | None, real: float | None, *, solved: bool
) -> list[tuple[Trust, str]]:
    doubts = []
    for result in fitted.results:
        ours, theirs = result.simulated, result.real
        miss = max(
            abs(ours.revpar / theirs.revpar - 1) / REVPAR_MISS,
            abs(ours.occupancy - theirs.occupancy) / OCCUPANCY_MISS,
        )
        if miss > 1:
            text = f"In {result.name}, the model cannot reach the real occupancy and RevPAR."
            doubts.append((Trust.POOR if miss > 2.5 else Trust.ROUGH, text))
        if solved and not ELASTICITIES[0] < result.elasticity < ELASTICITIES[1]:
            text = f"In {result.name}, no plausible elasticity makes the past price level the best."
            doubts.append((Trust.ROUGH, f"{text} Gains there may be wishful; see --elasticity."))
    for trust, (times, points) in ((Trust.POOR, POOR), (Trust.ROUGH, ROUGH)):
        if distance and real is not None and distance > max(times * real, real + points):
            text = "Simulated booking curves stray from the real ones. More --markets may help."
            doubts.append((trust, text))
            break
    return doubts + doubts_about_reservations(fitted, stays)


def doubts_about_reservations(fitted: Fitted, stays: Stays) -> list[tuple[Trust, str]]:
    """The doubts that bear on the backtest too, and that its reports repeat."""
    doubts = []
    names = dict(zip(short_names(fitted.axes.markets), fitted.seasons, strict=True))
    if text := not_in_force({name: s.prices for name, s in names.items() if s.prices}):
        doubts.append((Trust.ROUGH, text))
    if not fitted.whole_year and (nights := fitted.nights.size) < 300:
        text = f"It rests on {nights} nights, and says nothing of other dates."
        doubts.append((Trust.ROUGH, text))
    if empty := [name for name, season in names.items() if not season.nights]:
        text = f"The export has no nights in {listed(empty)}, so those prices are left unchanged."
        doubts.append((Trust.ROUGH, text))
    faulty = sum(count for cause, count in stays.left_out.items() if cause not in _HARMLESS)
    if (share := faulty / (faulty + stays.booked.size)) > 0.03:
        text = f"{share:.0%} of the reservations could not be used, so demand is understated."
        doubts.append((Trust.POOR if share > 0.15 else Trust.ROUGH, text))
    return doubts
