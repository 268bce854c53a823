"""The compiled loops that turn a family's frontiers into tables.

A *frontier* is the occupancy beyond which one step up the ladder is charged. Frontiers are shaped
[table, time band, place, step], where a market's place is its rank from the weakest.
"""

from ...engine.jit import Array, in_place_kernel


@in_place_kernel
def make_monotone(frontiers: Array, ranked: bool) -> None:
    """Keep each frontier from falling as arrival nears.

    If the markets are `ranked`, also keep it from rising as the market strengthens.
    """
    tables, times, places, steps = frontiers.shape
    for table in range(tables):
        own = frontiers[table]
        for time in range(1, times):
            for place in range(places):
                for step in range(steps):
                    own[time, place, step] = max(own[time, place, step], own[time - 1, place, step])
        for time in range(times if ranked else 0):
            for place in range(1, places):
                for step in range(steps):
                    own[time, place, step] = min(own[time, place, step], own[time, place - 1, step])


@in_place_kernel
def fill_levels(
    frontiers: Array, occupancy: Array, lowest: Array, places: Array, levels: Array
) -> None:
    """Fill `levels`, shaped [table, time band, occupancy band, market].

        level = max(how many frontiers are below the band's occupancy, the market's lowest level)

    `occupancy` is the middle of each [occupancy band], as a share of the rooms. `lowest` is shaped
    [table, place], and `places` is the place of each [market].
    """
    tables, times, bands, markets = levels.shape
    for table in range(tables):
        for time in range(times):
            for market in range(markets):
                place = places[market]
                for band in range(bands):
                    passed = 0
                    for step in range(frontiers.shape[3]):
                        passed += occupancy[band] > frontiers[table, time, place, step]
                    levels[table, time, band, market] = max(passed, lowest[table, place])
