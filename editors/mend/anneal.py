"""Kernels for simulated annealing over a few rectangles.

They have a random generator of their own, so that no release of NumPy or numba changes a run.
"""

import math

import numpy as np
from numba import int64, uint64

from ...engine.jit import Array, in_place_kernel, kernel
from .estimate import count_by_cell, reprice
from .forward import spread

SHIFT = 6
"""A rectangle is a row: the first and last band of time, occupancy and market, and its shift."""
DOUBT = 0.8
"""An estimate of a move's distance may be too high by this, times the share of visits it moves."""


@in_place_kernel
def _uniform(state: Array) -> float:
    state[0] = state[0] * uint64(6364136223846793005) + uint64(1442695040888963407)
    return float(state[0] >> uint64(11)) / 2.0**53


@in_place_kernel
def _below(state: Array, count: int) -> int:
    return int(_uniform(state) * count)


@in_place_kernel
def distance(counts: Array, target: Array, levels: int) -> float:
    """Average the mismatch with that of running sums, which tell a near miss from a far one."""
    scale, total = 1 / (counts.sum() + 1e-12), 0.0
    for first in range(0, target.size, levels):
        running = 0.0
        for item in range(first, first + levels):
            excess = counts[item] * scale - target[item]
            running += excess
            total += abs(excess) + abs(running)
    return total / 2


@in_place_kernel
def _draw(box: Array, shape: tuple[int, ...], focus: Array, state: Array) -> None:
    """Fill `box` with a random rectangle, around a cell drawn by the running sums `focus`."""
    cell = min(np.searchsorted(focus, _uniform(state) * focus[-1]), focus.size - 1)
    plain = _uniform(state) < 0.5
    for axis in range(2, -1, -1):
        cell, band = divmod(cell, shape[axis])
        if plain:  # a step: it reaches one edge of the table at least
            chance = _uniform(state)
            box[2 * axis] = band if chance < 0.25 else 0
            box[2 * axis + 1] = band if chance > 0.75 else shape[axis] - 1
            continue
        for side in range(2):
            room = shape[axis] - 1 - band if side else band
            chance = _uniform(state)
            reach = room if chance < 0.3 else int(_uniform(state) * _uniform(state) * (room + 1))
            if axis == 2 and chance > 0.15:
                reach = 0
            box[2 * axis + side] = band + reach if side else band - reach
    box[SHIFT] = (1 + (_uniform(state) < 0.25)) * (2 * _below(state, 2) - 1)


@in_place_kernel
def _vary(boxes: Array, count: int, shape: tuple[int, ...], focus: Array, state: Array) -> int:
    """Make one random move on the first `count` rectangles, and return their new count."""
    chance, chosen = _uniform(state), _below(state, count)
    box, axis, side = boxes[chosen], _below(state, 5) // 2, _below(state, 2)
    edge, step = 2 * axis + side, 2 * _below(state, 2) - 1
    if not count or (chance < 0.2 and count < len(boxes)):
        _draw(boxes[count], shape, focus, state)
        return count + 1
    if chance < 0.27:
        box[SHIFT] = 0
    elif chance < 0.62:
        box[edge] += step
    elif chance < 0.68:
        box[edge] += step
        box[edge ^ 1] += step
    elif chance < 0.76:
        box[edge] = _below(state, shape[axis])
    elif chance < 0.80:
        box[edge] = side * (shape[axis] - 1)
    elif chance < 0.83:  # it takes in another, which goes
        other = boxes[_below(state, count)]
        for item in range(0, SHIFT, 2):
            box[item], box[item + 1] = (
                min(box[item], other[item]),
                max(box[item + 1], other[item + 1]),
            )
        other[SHIFT] = 0
    elif chance < 0.89:
        box[SHIFT] += step
    elif chance < 0.92:  # the other side of a step, moved the other way
        end = shape[axis] - 1
        first, last = (box[2 * axis + 1] + 1, end) if side else (0, box[2 * axis] - 1)
        box[2 * axis], box[2 * axis + 1], box[SHIFT] = first, last, -box[SHIFT]
    elif count < len(boxes):  # a part goes its own way
        for item in range(SHIFT + 1):
            boxes[count, item] = box[item]
        cut = box[2 * axis] + _below(state, box[2 * axis + 1] - box[2 * axis] + 1)
        boxes[count, edge], box[edge ^ 1] = cut, cut + 2 * side - 1
        boxes[count, _below(state, SHIFT + 1)] += step
        count += 1
    for number in range(count - 1, -1, -1):
        box = boxes[number]
        empty = not box[SHIFT]
        for axis in range(3):
            box[2 * axis] = max(box[2 * axis], 0)
            box[2 * axis + 1] = min(box[2 * axis + 1], shape[axis] - 1)
            empty |= box[2 * axis] > box[2 * axis + 1]
        if empty:
            count -= 1
            for item in range(SHIFT + 1):
                box[item] = boxes[count, item]
    return count


@in_place_kernel
def paint(boxes: Array, count: int, terms: tuple[Array, ...], shifts: Array, table: Array) -> float:
    """Fill in the table that the rectangles make, and return its loss without the distance.

    `terms` holds the base table, the costs by cell and level, the cells where the price may fall as
    the hotel fills, and the fields of `boxes.Prices` in their order.
    """
    base, costs, may_fall, prices = terms
    (times, occupancies, markets), top = base.shape, costs.shape[3] - 1
    shifts[:] = 0
    total = 0.0
    for number in range(count):
        box = boxes[number]
        total += prices[0]
        for axis in range(3):
            inner = int(box[2 * axis] > 0) + int(box[2 * axis + 1] < base.shape[axis] - 1)
            total += prices[1] * (min(inner, 1) if axis == 2 else inner)
            total += prices[4] * (inner == 2 and axis < 2)
        for other in boxes[:number]:
            overlaps = True
            for axis in range(0, SHIFT, 2):
                overlaps &= box[axis] <= other[axis + 1] and other[axis] <= box[axis + 1]
            total += prices[2] * overlaps
        for t in range(uint64(box[0]), uint64(box[1] + 1)):
            for o in range(uint64(box[2]), uint64(box[3] + 1)):
                for m in range(uint64(box[4]), uint64(box[5] + 1)):
                    shifts[t, o, m] += box[SHIFT]
    for t in range(uint64(times)):
        for m in range(uint64(markets)):
            before = 0
            for o in range(uint64(occupancies)):
                level = min(max(base[t, o, m] + shifts[t, o, m], 0), top)
                table[t, o, m] = level
                total += costs[t, o, m, uint64(level)] + prices[3] * (
                    (level < before) & (not may_fall[t, o, m])
                )
                before = level
    return total


@kernel
def anneal(
    model: tuple[Array, ...],
    mesh: tuple[Array, ...],
    terms: tuple[Array, ...],
    weight: float,
    heats: Array,
    state: Array,
    best: Array,
    count: int,
) -> tuple[int, float]:
    """Improve the first `count` rows of `best`. It returns their new number, and their loss.

    There is a move for each of `heats`. `weight` is that of the report in the loss.
    """
    rows, columns, first_bins, target, focus, books, counts = mesh
    base, levels = terms[0], terms[1].shape[3]
    boxes, trial, shifts = best.copy(), best.copy(), np.zeros(base.shape, np.int64)
    table, tried = base.copy(), base.copy()
    new_books, new_counts = books.copy(), counts.copy()
    loss = paint(boxes, count, terms, shifts, table)
    first = int64(0)  # With a plain 0, numba would compile `spread` a second time.
    spread(model, table, rows, columns, first, books, counts)
    miss = weight * distance(counts[-1], target, levels)
    loss += miss
    best_count, best_loss = count, loss
    days, visits, estimate = model[2], np.zeros(base.shape), np.zeros(target.size)
    count_by_cell(books, days, rows, columns, visits)
    for heat in heats:
        _copy(boxes, trial, 0)
        new_count = _vary(trial, count, base.shape, focus, state)
        while _uniform(state) < 0.25:
            new_count = _vary(trial, new_count, base.shape, focus, state)
        limit = loss - heat * math.log(1 - _uniform(state))
        cost = paint(trial, new_count, terms, shifts, tried)
        if cost > limit:
            continue
        first, new_miss = _first_difference(table, tried, rows) if weight else rows.size, miss
        if first < rows.size:
            moved = reprice(counts[-1], visits, first_bins, table, tried, estimate)
            if cost + weight * (distance(estimate, target, levels) - DOUBT * moved) > limit:
                continue  # Most moves are so bad that they need no play of the sketch.
            _copy(books[: first + 1], new_books, first)
            _copy(counts[: first + 1], new_counts, first)
            spread(model, tried, rows, columns, first, new_books, new_counts)
            new_miss = weight * distance(new_counts[-1], target, levels)
        if cost + new_miss > limit:
            continue
        if first < rows.size:
            _copy(new_books, books, first + 1)
            _copy(new_counts, counts, first + 1)
            count_by_cell(books, days, rows, columns, visits)
        boxes, trial, table, tried = trial, boxes, tried, table
        count, loss, miss = new_count, cost + new_miss, new_miss
        if loss < best_loss:
            _copy(boxes, best, 0)
            best_count, best_loss = count, loss
    return best_count, best_loss


@in_place_kernel
def _copy(source: Array, target: Array, first: int) -> None:
    """Copy the rows from `first` on. Assigning a slice would take seconds more to compile."""
    for item in range(uint64(first * (source.size // len(source))), uint64(source.size)):
        target.flat[item] = source.flat[item]


@in_place_kernel
def _first_difference(table: Array, other: Array, rows: Array) -> int:
    """Find the first of the sketch's steps on which two tables differ."""
    item = 0
    while item < table.size and table.flat[item] == other.flat[item]:
        item += 1
    band, step = item // (table.size // len(table)), 0
    while step < rows.size and rows[step] < band:
        step += 1
    return step
