"""The order in which each seat meets a trial's problems.

People learn and tire as they go. If everyone played the problems in one order, a problem's
difficulty could not be told from its place in that order, so the order is counterbalanced.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ..store.study_folder import Listing


def counterbalanced(problems: Sequence[str], row: int) -> list[str]:
    """Return one row of a Williams design, a balanced Latin square. Row 0 is `problems` itself.

    With four problems, the rows are 1234, 2413, 4321 and 3142. Each problem takes each place once,
    and follows each other problem once. An odd number of problems needs twice as many rows to
    balance what follows what, and the further rows are the first ones reversed.
    """
    count = len(problems)
    if not count:
        return []
    zigzag = [(place + 1) // 2 if place % 2 else -(place // 2) % count for place in range(count)]
    problem_at = dict(zip(zigzag, problems, strict=True))
    order = [problem_at[(step + row) % count] for step in zigzag]
    return order[::-1] if count % 2 and row // count % 2 else order


def extended_orders(
    orders: Mapping[str, list[str]], sessions: Iterable[Listing]
) -> dict[str, list[str]]:
    """Give every seat an order. A seat keeps the one it has, and new problems go at its end.

    The nth seat of every arm gets the same row, so that arms of equal size meet the same orders.
    """
    problems: dict[tuple[str, str], list[str]] = {}
    for entry in sessions:
        if entry.seat:
            problems.setdefault((entry.arm, entry.seat), []).append(entry.problem)
    rows: Counter[str] = Counter()
    extended = {}
    for (arm, seat), own in problems.items():
        kept = orders.get(seat, [])
        ordered = set(kept)
        extended[seat] = kept + counterbalanced([p for p in own if p not in ordered], rows[arm])
        rows[arm] += 1
    return extended
