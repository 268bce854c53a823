"""Write a made-up hotel's past year as the two files that a revenue manager would bring."""

import csv
import io
from datetime import date

import numpy as np

from .hotel import MadeUpHotel
from .shoppers import NOT_CANCELLED

NAME = "Made-up Hotel"
_HEADINGS = (
    "Hotel",
    "Booked on",
    "Check-in",
    "Nights",
    "Rooms",
    "Total price",
    "Currency",
    "Status",
    "Cancellation date",
    "Segment",
)


def _csv(rows: list[list[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def reservations_csv(hotel: MadeUpHotel, price_factor: float = 1) -> bytes:
    """The export of the past year. `price_factor` multiplies every price in it, as a tax would."""
    (axes, table), year = hotel.grid, hotel.shoppers(0)
    paid = hotel.rates_paid(year, np.array(axes.prices)[table]) * price_factor
    columns = (year.asked, year.arrival, year.nights, year.rooms, paid, year.cancelled, year.group)

    def day(number: int) -> date:
        return date.fromordinal(int(hotel.ordinals[0]) + number)

    rows: list[list[object]] = [list(_HEADINGS)]
    for asked, arrival, nights, rooms, rate, cancelled, group in zip(
        *(column[paid > 0].tolist() for column in columns), strict=True
    ):
        status = (
            ("Checked out", "") if cancelled == NOT_CANCELLED else ("Cancelled", day(cancelled))
        )
        total, segment = f"{rate * nights * rooms:.2f}", "Groups" if group else "Direct"
        rows.append([NAME, day(asked), day(arrival), nights, rooms, total, "€", *status, segment])
    return _csv(rows)


def grid_csv(hotel: MadeUpHotel) -> bytes:
    axes, table = hotel.grid
    nearest_first = range(axes.time_bands - 1, -1, -1)
    rows: list[list[object]] = [
        ["Season", "Occupancy", *(axes.time_labels[t] for t in nearest_first)]
    ]
    for season, band in np.ndindex(len(axes.markets), axes.occupancy_bands):
        prices = (axes.price_labels[table[time, band, season]] for time in nearest_first)
        rows.append([axes.markets[season], axes.occupancy_labels[band], *prices])
    return _csv(rows)
