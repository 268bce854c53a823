"""The units of the audit's metrics."""

from collections.abc import Mapping

from ....audit.metrics import METRICS, Kind
from ....audit.words import money_decimals
from ..figures import Figure, Unit

MARKET_COLUMNS = ("RevPAR", "Occupancy", "ADR", "Sold out")


def metric_unit(key: str, revpar: float, currency: str = "", signed: bool = False) -> Unit:
    """`revpar` is the benchmark's, and sets the decimals for money. A gap is always signed."""
    signed = signed or METRICS[key].signed
    if METRICS[key].kind is Kind.SHARE:
        return Unit(1, signed, percent=True)
    if METRICS[key].money:
        return Unit(money_decimals(revpar), signed, currency=currency)
    return Unit(3, signed)


def market_figures(figures: Mapping[str, float | None]) -> list[Figure]:
    """The cells under MARKET_COLUMNS, for one policy in one market."""
    kinds = {"revpar": "revpar", "occupancy": "occupancy", "adr": "adr", "sold_out": "occupancy"}
    revpar = figures["revpar"] or 0
    return [metric_unit(kind, revpar)(figures[key]) for key, kind in kinds.items()]
