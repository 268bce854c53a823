"""The `blind` scenario: the built-in hotel, with demand and a benchmark drawn from the seed."""

from pathlib import Path

from ..sim.draws import Stream, uniforms
from .scenarios import Problem, build_problem, load_scenario


def blind_problem(seed: int, start: Path | None = None) -> Problem:
    """Draw a problem from the seed. Stored sessions depend on the order of these draws."""
    draws = iter(uniforms(seed, Stream.BLIND, 16))

    def between(low: float, high: float) -> float:
        return round(low + (high - low) * float(next(draws)), 4)

    paper = load_scenario("paper")
    pace = between(0, 1) < 0.5
    sensitivity = between(0.024, 0.038)
    # Appeal is set by the price at which a market's guests are as likely to book as not.
    even_price, price_spread = between(150, 180), between(25, 45)
    traffic_spread = between(0.05, 0.25)
    demand = {
        "shoppers_per_day": between(6, 9),
        "booking_curve": [between(0.5, 1.5) for _ in range(3)],
        "price_sensitivity": sensitivity,
        "nest": between(0.4, 0.7),
        "market_drift": between(0.02, 0.08),
    }
    benchmark = {"rule": "pace" if pace else "bid-price", "reference_price": between(150, 200)}
    if pace:
        benchmark |= {"target_occupancy": between(0.7, 0.95), "rooms_per_step": between(3, 8)}
    markets = [
        {
            "name": market.name,
            "traffic": round(1 + traffic_spread * strength, 4),
            "appeal": round(sensitivity * (even_price + price_spread * strength), 4),
        }
        for market, strength in zip(paper.markets, (-1, 0, 1), strict=True)
    ]
    hotel = {"rooms": paper.hotel.rooms, "days": paper.hotel.days, "prices": paper.hotel.prices}
    return build_problem(
        {
            "name": "blind",
            "hotel": hotel,
            "demand": demand,
            "markets": markets,
            "benchmark": benchmark,
            "table": {"time_bands": 10, "occupancy_bands": 10},
        },
        start,
        built_in=True,
    )
