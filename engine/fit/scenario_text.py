"""A fitted hotel as a scenario file that a person can read and edit."""

import json

import msgspec

from ..files.saved_reservations import ReservationKeys
from ..model.scenario import Market
from .demand import NEST
from .hotel import Fitted

_MARKET_KEYS = {
    "name": "",
    "dates": "",
    "nights": "a year",
    "traffic": "shoppers a day; raise it for a busier year",
    "appeal": "so that a quarter of shoppers book at rival_price",
    "price_sensitivity": "assumed, not measured; see the note above",
    "rival_price": "your own mean posted price",
    "booking_curve": "relative demand, from the first selling day to the last",
    "cancellations": "each room's daily chance, likewise",
    "lumpiness": "variance over mean of a day's demand",
    "opening": "rooms already on the books, each as likely",
    "opening_rate": "what those pay",
    "fixed_per_day": "groups and contracts, which ignore your price",
    "fixed_rate": "what those pay",
    "paid_share": "what the others pay of the posted price",
}


def _value(value: object) -> str:
    """These are spelled in TOML as in JSON."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_value, value))}]"
    whole = isinstance(value, float) and value.is_integer()
    return json.dumps(
        int(value) if isinstance(value, float) and whole else value, ensure_ascii=False
    )


def _market(market: Market, *, commented: bool, with_demand: bool) -> list[str]:
    given, lines = msgspec.to_builtins(market), ["", "[[markets]]"]
    for key, meaning in _MARKET_KEYS.items():
        if key in given and (with_demand or key in ("name", "dates", "nights")):
            line = f"{key} = {_value(given[key])}"
            if commented and meaning and len(line) > 30:
                lines.append(f"# {meaning}")
            lines.append(
                f"{line:<30}# {meaning}" if commented and meaning and len(line) <= 30 else line
            )
    return lines


def _reservations(keys: ReservationKeys) -> list[str]:
    lines = ["[reservations]"]
    for key, value in msgspec.to_builtins(keys).items():
        lines.append(f"{key} = {value if key.endswith('_night') else _value(value)}")
    return lines


def scenario_text(fitted: Fitted, name: str, note: str, saved: ReservationKeys) -> str:
    axes, own_bands = fitted.axes, saved.own_grid
    hotel = {
        "rooms": axes.rooms,
        "days": axes.days,
        "last_day": axes.last_day,
        "prices": axes.prices,
        "rate_names": axes.rate_names,
        "currency": axes.currency,
    }
    bands = {
        "time_bands": [axes.time.words(n, n) for n in range(axes.time_bands)],
        "occupancy_bands": [axes.occupancy.words(n, n) for n in range(axes.occupancy_bands)],
    }
    lines = [
        "# Written by fit. The revenue goal uses [hotel], [reservations], [table] and the markets'",
        "# dates. The rest is the simulator's demand, which only the likeness goal uses.",
        f"name = {_value(name)}",
        f"note = {_value(note)}",
        "",
        "[hotel]",
        *(f"{key} = {_value(value)}" for key, value in hotel.items() if value not in ("", ())),
        "",
        *_reservations(saved),
        "",
        "[demand]",
        f"{'shoppers_per_day = 1':<30}# so each market's traffic is its shoppers",
        f"nest = {NEST}",
        "market_drift = 0",
        "",
        "[benchmark]",
        f"{'rule = ' + _value('bid-price'):<30}# the best possible prices for this model",
        "",
        "[table]" if own_bands else f"{'[table]':<30}# a start grid brings its own bands",
        *(f"{'' if own_bands else '# '}{key} = {_value(value)}" for key, value in bands.items()),
    ]
    for number, market in enumerate(fitted.markets):
        lines += _market(market, commented=not number, with_demand=not fitted.no_simulator)
    return "\n".join(lines) + "\n"
