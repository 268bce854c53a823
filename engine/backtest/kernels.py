"""The two loops of the backtest. Each goes through every booking and cancellation in order.

Both work on eight cases at once (see `lanes.py`), so an array "by case" has eight columns.
Nights and days are counted from the first night of the period. Prices are the grid's.
"""

from typing import NamedTuple

import numpy as np

from ..jit import Array, inlined, kernel
from .lanes import any_above, greater, lesser, load, spread, store


class Requests(NamedTuple):
    """The guests who ask for rooms, in the order in which they ask. Each array is [request]."""

    booked: Array
    first: Array
    """The first night of the stay."""
    end: Array
    """The night after its last."""
    rooms: Array
    kind: Array
    """One of `FLEXIBLE`, `FIXED` and `BORROWED`."""
    events: Array
    """[event]: the number `n` books request `n`, and `~n` cancels it."""


FLEXIBLE, FIXED, BORROWED = range(3)
"""A real guest who pays the posted price, a real group or contract, and a guest turned away."""


class Prices(NamedTuple):
    """A rate grid, arranged so that a price is a sum and needs no look-up by occupancy."""

    steps: Array
    """[row, occupancy band]: the first band's price, then what each further band adds."""
    ramps: Array
    """[occupancy band]: one less than the rooms sold at which the band starts."""
    row_of_night: Array
    """[night]: the first row of the night's season."""
    row_of_lead: Array
    """[days before the night]: the rows to add for its time band."""


class Guests(NamedTuple):
    """What each request would pay and how it answers a price. Each array is [request]."""

    old_price: Array
    """The mean price of the stay's nights under the grid that was in force."""
    usual_price: Array
    """The mean of the old prices in the stay's season."""
    rate: Array
    """What one room paid for one night at the old price. It is 0 if the stay was cancelled."""
    weight: Array
    """How many guests a borrowed request stands for."""
    season: Array
    lead: Array
    """The days from booking to arrival, as a row of `Response.by_lead`."""
    real_room: Array
    """[request, case]: the rooms that were really free on the stay's fullest night."""


class Response(NamedTuple):
    """What the cases assume of guests."""

    by_season: Array
    """[season, case]: the elasticity of demand at the usual price."""
    by_lead: Array
    """[days before arrival, case]: the factor on that elasticity for a guest who books then."""
    traits: Array
    """[3, case]: the odds against booking at the usual price, the share of guests who are lost
    when their room type sells out, and 1 over the free rooms at which that begins."""


@inlined
def _request_of(event: int) -> np.uint32:
    """The request that an event books or cancels. As an unsigned index it needs no sign check."""
    return np.uint32(event if event >= 0 else ~event)


@inlined
def _price_of_stay(prices: Prices, books: Array, booked: int, first: int, end: int) -> Array:
    """The mean price of a stay's nights, given the rooms on the books.

    Books hold fractions of rooms, so the price slopes from one band to the next across the last
    room before the band's edge. For whole rooms it is exactly the grid's.
    """
    total = spread(0)
    for night in range(first, end):
        row = prices.row_of_night[night] + prices.row_of_lead[max(night - booked, 0)]
        sold, price = load(books, night), spread(prices.steps[row, 0])
        for band in range(1, prices.ramps.size):
            price += greater(lesser(sold - prices.ramps[band], 1), 0) * prices.steps[row, band]
        total += price
    return total / (end - first)  # type: ignore[no-any-return]


@inlined
def _free_rooms(limits: Array, books: Array, first: int, end: int) -> Array:
    """The rooms that are still free on the fullest night of a stay."""
    free = load(limits, first) - load(books, first)
    for night in range(first + 1, end):
        free = lesser(free, load(limits, night) - load(books, night))
    return free  # type: ignore[no-any-return]


@inlined
def _add_to_nights(by_night: Array, first: int, end: int, amount: Array) -> None:
    for night in range(first, end):
        store(by_night, night, load(by_night, night) + amount)


@inlined
def _exp(x: Array) -> Array:
    """The exponential, as (1 + y + y²/2)^16 with y = x/16, which is the same on every machine."""
    y = lesser(greater(x, -12), 12) * 0.0625
    power = (y * 0.5 + 1) * y + 1
    for _ in range(4):
        power *= power
    return power  # type: ignore[no-any-return]


@kernel
def read_real_books(
    requests: Requests,
    stay_of: Array,
    prices: Prices,
    limits: Array,
    old_price: Array,
    real_room: Array,
    peak: Array,
) -> None:
    """Follow the books as they really were, and note what each request met.

    `stay_of` [request] is the number of each request's stay, and `limits` [night, case] is the
    rooms at which a night is full. It fills `old_price` [stay], `real_room` [stay, case] and
    `peak` [night], the most rooms that each night ever held.
    """
    books, price = np.zeros_like(limits), np.zeros_like(limits[:1])
    for event in requests.events:
        n = _request_of(event)
        first, end = requests.first[n], requests.end[n]
        if event >= 0:
            store(price, 0, _price_of_stay(prices, books, requests.booked[n], first, end))
            old_price[stay_of[n]] = price[0, 0]
            store(real_room, stay_of[n], _free_rooms(limits, books, first, end))
        if requests.kind[n] != BORROWED:
            rooms = spread(requests.rooms[n])
            _add_to_nights(books, first, end, rooms if event >= 0 else rooms * -1)
            for night in range(first, end):
                peak[night] = max(peak[night], books[night, 0])


@kernel
def play_again(
    requests: Requests,
    guests: Guests,
    response: Response,
    prices: Prices,
    limits: Array,
    taken: Array,
    gain: Array,
) -> None:
    """Play every request under new prices, and add to `gain` [night, case] what that changes.

    At the price `p`, the share of guests who book is

        share(p) = 1 / (1 + odds × exp(e × (1 + 1 / odds) × (p − usual) / usual))

    where `e` is the elasticity at the usual price. Room types sell out before the hotel does, so
    with `f` rooms free the share of guests who find theirs is

        finds(f) = 1 − choosy × max(1 − f / tight, 0)

    A real request counts `share(new) × finds(f) / (share(old) × finds(real f))` times, as far as
    there is room, and pays its real rate times `new / old`. A fixed one ignores the price. A
    borrowed one takes only rooms that the new prices have freed. A part of a free room stands
    for the chance that it is free, so a request that finds half its rooms counts half as much.

    `taken` is [request, case], and is filled with the rooms that each request takes.
    """
    books = np.zeros_like(limits)
    odds, choosy = load(response.traits, 0), load(response.traits, 1)
    per_room, steepness = load(response.traits, 2), 1 / odds + 1
    for event in requests.events:
        n = _request_of(event)
        first, end = requests.first[n], requests.end[n]
        if event < 0:
            if any_above(load(taken, n), 0):
                _add_to_nights(books, first, end, load(taken, n) * -1)
            continue
        kind, rooms = requests.kind[n], requests.rooms[n]
        free, real_free = _free_rooms(limits, books, first, end), load(guests.real_room, n)
        finds = 1 - choosy * greater(1 - free * per_room, 0)
        if kind == BORROWED:
            # Where the real books had room for this guest, nobody like them was turned away.
            room = (free - real_free) * lesser(greater(rooms - real_free, 0), 1)
            if not any_above(room, 0):
                store(taken, n, spread(0))
                continue
            count, real_rooms = finds * guests.weight[n], np.float32(0)
        else:
            room, real_rooms = free, rooms
            count = finds / (1 - choosy * greater(1 - real_free * per_room, 0))
        price_ratio = spread(1)
        if kind != FIXED:
            old, usual = guests.old_price[n], guests.usual_price[n]
            new = _price_of_stay(prices, books, requests.booked[n], first, end)
            slope = load(response.by_season, guests.season[n]) * (steepness / usual)
            slope *= load(response.by_lead, guests.lead[n])
            at_old, at_new = _exp(slope * (spread(old) - usual)), _exp(slope * (new - usual))
            count *= (odds * at_old + 1) / (odds * at_new + 1)
            price_ratio = new / old
        sold = greater(lesser(count * lesser(room, rooms), room), 0)
        store(taken, n, sold)
        earned = (sold * price_ratio - real_rooms) * guests.rate[n]
        for night in range(first, end):
            store(books, night, load(books, night) + sold)
            store(gain, night, load(gain, night) + earned)


@kernel
def count_room_nights(
    requests: Requests, rate: Array, prices: Prices, band_of: Array, weight: Array, sold: Array
) -> None:
    """Add each room-night that was sold at the posted price to the cell that priced it.

    `rate` is [request], and is 0 unless the guest stayed. `band_of` gives the occupancy band for
    each number of rooms sold, `weight` is [night], and `sold` is shaped like `prices.steps`.
    """
    books = np.zeros(weight.size, np.int64)
    for event in requests.events:
        n = _request_of(event)
        if requests.kind[n] == BORROWED:
            continue
        rooms = int(requests.rooms[n])
        for night in range(requests.first[n], requests.end[n]):
            if event >= 0 and requests.kind[n] == FLEXIBLE and rate[n] > 0:
                lead = max(night - requests.booked[n], 0)
                row = prices.row_of_night[night] + prices.row_of_lead[lead]
                sold[row, band_of[min(books[night], band_of.size - 1)]] += rooms * weight[night]
            books[night] += rooms if event >= 0 else -rooms
