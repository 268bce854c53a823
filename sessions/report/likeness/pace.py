"""How the hotel filled under each policy."""

from ..blocks import Cell, Section, Table
from ..charts import Axis, Line, LineChart
from ..figures import COUNT, SHARE
from .facts import Why, start_name
from .units import MARKET_COLUMNS, market_figures


def _policies(why: Why) -> dict[str, str]:
    return {
        "table": "this table",
        "start": start_name(why.conclusion),
        "benchmark": "the benchmark",
    }


def _shares(why: Why, policy: str, market: int) -> list[float]:
    """The mean share of the hotel that is booked as each day begins, and then on the night."""
    return [(day[market] or 0) / why.conclusion.axes.rooms for day in why.found.pace[policy]]


def pace(why: Why) -> Section:
    axes, policies = why.conclusion.axes, _policies(why)
    days = [max(axes.furthest - day, 0) for day in range(axes.days + 1)]
    panels = {
        market: [Line(name, days, _shares(why, key, number)) for key, name in policies.items()]
        for number, market in enumerate(axes.markets)
    }
    chart = LineChart(
        "",
        panels,
        Axis("days before the night", COUNT, reverse=True),
        Axis(unit=SHARE, reach=1),
        "Rooms on the books as the night nears, on average.",
    )
    rows: list[list[Cell]] = [
        [market.name, name, *market_figures(getattr(market, key))]
        for market in why.found.markets
        for key, name in policies.items()
    ]
    title = "By the market that a night starts in"
    table = Table(("Market", "Policy", *MARKET_COLUMNS), rows, title)
    return Section("Booking pace", [chart, table], sheet="Why")
