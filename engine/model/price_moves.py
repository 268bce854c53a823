"""Moves that are typed in per cent or in money, such as +10% and -€15, put onto the ladder."""

import re

import numpy as np

from ..errors import PatchError
from ..text import listed, quoted
from .axes import Axes, Table


def moved_levels(levels: Table, sign: str, amount: str, axes: Axes) -> tuple[Table, str]:
    """The levels nearest to these prices after the move, and a sentence that says so.

    `amount` is the move without its sign, such as "10%", "€10" or "10 eur".
    """
    percent = amount.endswith("%")
    digits = amount.removesuffix("%").strip() if percent else axes.without_currency(amount)
    if not re.fullmatch(r"\d{1,12}(?:[.,]\d\d?)?", digits):
        example = f"+10%, or +10 {axes.currency or 'EUR'} in the hotel's own currency"
        raise PatchError(f"{quoted(sign + amount)} is not a move. Write +1 for a step, {example}.")
    ladder, size = np.array(axes.prices), float(sign + digits.replace(",", "."))
    wanted = ladder * (1 + size / 100) if percent else ladder + size
    # Halfway between two prices, the one further along wins, so that the move is made.
    nearest = np.abs(wanted[:, None] + size * 1e-9 - ladder).argmin(axis=1).astype(np.uint8)
    used = np.unique(levels).tolist()
    typed, labels = sign + amount.upper(), axes.price_labels
    if (nearest[used] == used).all():
        raise PatchError(
            f"{typed} changes nothing here, as the nearest price on the ladder is the same one. "
            f"Write {sign}1 for one step."
        )
    moves = [
        f"{labels[old]} → {labels[new]} ({ladder[new] / ladder[old] - 1:+.0%})"
        for old, new in zip(used, nearest[used].tolist(), strict=True)
    ]
    return nearest[levels], f"{typed} goes to the nearest price on the ladder: {listed(moves, 5)}."


def off_the_ladder(levels: Table, shift: int, axes: Axes) -> str:
    """A sentence for a large bare shift that runs off the ladder, as it may have meant money."""
    end = int(levels.max()) + shift if shift > 0 else int(levels.min()) + shift
    if abs(shift) < 4 or 0 <= end < axes.levels:
        return ""
    last = axes.price_labels[-1 if shift > 0 else 0]
    advice = other_moves(f"{shift:+d}", axes)
    return f"{shift:+d} means {abs(shift)} steps, which runs off the ladder at {last}. {advice}"


def other_moves(typed: str, axes: Axes) -> str:
    return f"For per cent write {typed}%, and for money {typed} {axes.currency or 'EUR'}."
