"""Read a scenario file, and fill in what it leaves out."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from .. import limits
from ..errors import BadInput, suggest
from ..model.scenario import (
    Approved,
    Bands,
    BidPrice,
    Demand,
    Episodes,
    Hotel,
    Market,
    Pace,
    Regions,
    Scenario,
    Section,
    check_scenario,
)
from ..text import one_line, quoted, read_text
from ..validation import convert, parse_toml
from .grids.reader import read_grid

TEMPLATE = Path(__file__).with_name("template.toml")

Part = TypeVar("Part", bound=Section)

_SECTIONS = {
    "hotel": Hotel,
    "demand": Demand,
    "benchmark": Pace,
    "table": Bands,
    "regions": Regions,
    "episodes": Episodes,
}


class _GridFile(Section, frozen=True):
    file: str


def load_scenario(source: str | Path) -> Scenario:
    """`paper`, or a TOML file."""
    path = Path(__file__).with_name("paper.toml") if source == "paper" else Path(source)
    if not path.suffix and not path.exists():
        raise BadInput(f"unknown scenario {quoted(source)}. Use paper, blind or a TOML file.")
    text = read_text(path)
    try:
        return build_scenario({"name": one_line(path.stem, 60)} | parse_toml(text), path.parent)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def build_scenario(raw: dict[str, Any], folder: Path = Path()) -> Scenario:
    """A checked scenario from a file's sections. A benchmark grid is looked for in `folder`."""
    _check_top_level(raw)
    hotel = convert(raw.get("hotel", {}), Hotel, "hotel")
    rooms, days, prices = hotel.rooms, hotel.days, hotel.prices
    assumed: list[str] = []

    def fill(given: Any, key: str, shape: type[Part], **defaults: object) -> Part:
        if not isinstance(given, dict):
            raise BadInput(f"{key} must be a section, written [{key}].")
        if shape in (Demand, Market, Pace, BidPrice):
            section = key.partition("[")[0]
            assumed.extend(f"{section}.{name}" for name in defaults if name not in given)
        return convert(defaults | given, shape, key)

    # The defaults are the built-in hotel, rescaled to these rooms, days and prices.
    middle = (prices[0] + prices[-1]) / 2
    demand = fill(
        raw.get("demand", {}),
        "demand",
        Demand,
        shoppers_per_day=_rounded(2.1 * rooms / days),
        booking_curve=[1.0],
        price_sensitivity=_rounded(4.8 / middle),
        nest=0.5,
        market_drift=0.04,
    )
    listed = raw.get("markets", [{"name": name} for name in ("weak", "normal", "strong")])
    if not isinstance(listed, list) or not 1 <= len(listed) <= limits.MARKETS:
        raise BadInput(f"markets must be 1 to {limits.MARKETS} sections, each written [[markets]].")
    strengths = np.linspace(-1, 1, len(listed)).tolist() if len(listed) > 1 else [0.0]
    markets = [
        fill(
            given,
            f"markets[{index}]",
            Market,
            traffic=_rounded(1 + 0.144 * strength),
            appeal=_rounded(demand.price_sensitivity * middle + 0.11 + 1.2 * strength),
        )
        for index, (given, strength) in enumerate(zip(listed, strengths, strict=True))
    ]
    table = fill(
        raw.get("table", {}),
        "table",
        Bands,
        time_bands=min(10, days),
        occupancy_bands=min(10, rooms),
        start_price=prices[len(prices) // 2],
    )
    regions = fill(
        raw.get("regions", {}),
        "regions",
        Regions,
        time=min(2, table.time_bands),
        occupancy=min(2, table.occupancy_bands),
        market=len(markets),
    )
    episodes = fill(
        raw.get("episodes", {}), "episodes", Episodes, training=1000, selection=2000, held_out=5000
    )

    given = raw.get("benchmark", {})
    if not isinstance(given, dict):
        raise BadInput("benchmark must be a section, written [benchmark].")
    rule = str(given.get("rule", "grid" if "file" in given else "pace")).strip().lower()
    if "rule" not in given and rule == "pace":
        assumed.append("benchmark.rule")
    given = {key: value for key, value in given.items() if key != "rule"}
    reference = _rounded(1.125 * middle)
    benchmark: Pace | BidPrice = BidPrice(reference)
    if rule == "pace":
        benchmark = fill(
            given,
            "benchmark",
            Pace,
            reference_price=reference,
            target_occupancy=0.8,
            rooms_per_step=_rounded(0.24 * rooms / (len(prices) - 1)),
        )
    elif rule == "bid-price":
        benchmark = fill(given, "benchmark", BidPrice, reference_price=reference)
    elif rule != "grid":
        hint = suggest(rule, ("pace", "bid-price", "grid"))
        raise BadInput(f"benchmark.rule {quoted(rule)} is unknown. {hint}")

    name, left_out = raw.get("name", "hotel"), list(dict.fromkeys(assumed))
    fields = (name, hotel, demand, markets, benchmark, table, regions, episodes, left_out)
    scenario = convert(dict(zip(Scenario.__struct_fields__, fields, strict=True)), Scenario)
    check_scenario(scenario)
    if rule == "grid":  # last, as a grid is read against the checked axes
        file = convert(given, _GridFile, "benchmark").file
        grid = read_grid(folder / one_line(file, 4096), scenario.axes())
        return msgspec.structs.replace(scenario, benchmark=Approved(grid))
    return scenario


def _check_top_level(raw: dict[str, Any]) -> None:
    known = ("name", "markets", *_SECTIONS)
    for key in raw:
        if key not in known:
            homes = [name for name, shape in _SECTIONS.items() if key in shape.__struct_fields__]
            hint = f"It belongs under [{homes[0]}]." if homes else suggest(key, known)
            raise BadInput(f"unknown key {one_line(key, 60)}. {hint}")


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
