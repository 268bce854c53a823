"""One made-up hotel of 24 rooms, and ways to save its reservations as other systems would."""

import math
from collections import Counter
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import NamedTuple

ROOMS = 24
YEAR = 2025
HEADER = ["Booked on", "Arrival", "Departure", "Status", "Rooms", "Total"]


class Booking(NamedTuple):
    id: int
    booked: date
    arrival: date
    nights: int
    rooms: int
    rate: int
    cancelled: date | None

    @property
    def departure(self):
        return self.arrival + timedelta(self.nights)

    @property
    def total(self):
        return self.rate * self.nights * self.rooms

    @property
    def each_night(self):
        return [self.arrival + timedelta(night) for night in range(self.nights)]


@cache
def bookings(seed=0, rooms=ROOMS, price=100):
    """A year of arrivals with a summer peak, in which guests are turned away on full nights."""
    chance, sold, made = Random(seed), Counter(), []
    for day in range(-14, 365):
        arrival = date(YEAR, 1, 1) + timedelta(day)
        season = 1 - 0.4 * math.cos((day - 15) / 58)
        for _ in range(int(chance.gauss(0.3 * rooms * season, 0.06 * rooms) + chance.random())):
            lead = int(chance.expovariate(1 / 30))
            gone = arrival - timedelta(chance.randint(0, lead)) if chance.random() < 0.2 else None
            booking = Booking(
                id=500_000 + 10_000 * seed + len(made),
                booked=arrival - timedelta(lead),
                arrival=arrival,
                nights=chance.choice([1, 1, 2, 2, 3, 5]),
                rooms=chance.choice([1] * 7 + [2]),
                rate=round(price * season * chance.uniform(0.9, 1.1)),
                cancelled=gone,
            )
            if gone or all(sold[night] + booking.rooms <= rooms for night in booking.each_night):
                sold.update(booking.each_night * booking.rooms * (not gone))
                made.append(booking)
    return made


def one_room_each(made):
    """Split each booking of several rooms into bookings with ids of their own."""
    return [b._replace(id=10 * b.id + room, rooms=1) for b in made for room in range(b.rooms)]


def sales(made):
    """The room-nights and the revenue of those who stayed."""
    stayed = [booking for booking in made if not booking.cancelled]
    return sum(b.nights * b.rooms for b in stayed), sum(b.total for b in stayed)


def row(booking):
    """A booking's cells under `HEADER`."""
    return list(_cells(booking))


@cache
def _cells(booking):
    status = "Cancelled" if booking.cancelled else "Confirmed"
    dates = map(str, (booking.booked, booking.arrival, booking.departure))
    return *dates, status, booking.rooms, booking.total


def plain(made=None):
    return [HEADER, *map(row, bookings() if made is None else made)]
