"""The sentences that open a comparison. They name a winner only where a test found one."""

from ...audit.conclusion import Finding, Tone
from ...audit.metrics import DISTANCES, METRICS
from ...audit.result import is_misleading
from ...engine.text import plural
from ..report.blocks import Block, Prose
from .audited import grouped
from .result import SIGNIFICANCE, Comparison, Pair
from .wording import in_sentence, joined, main_pairs

_EARNED = ("earned more than", "earned less than")
_HIGHER_AND_LOWER = {
    "composition": ("priced less like the benchmark than", "priced more like the benchmark than"),
    "gap": _EARNED,
    "revpar": _EARNED,
}


def is_significant(comparison: Comparison, pair: Pair, key: str) -> bool:
    """Say whether a difference in a primary metric is clear.

    Groups go by the corrected p-value. Two single tables go by their paired interval.
    """
    if not comparison.of_single_tables:
        return pair.p_values.get(key, 1) < SIGNIFICANCE
    interval = pair.differences[key]
    return key in comparison.primary and bool(interval and not interval.low <= 0 <= interval.high)


def answer(comparison: Comparison) -> list[Block]:
    pairs = main_pairs(comparison)
    clear = {
        key: [pair for pair in pairs if is_significant(comparison, pair, key)]
        for key in comparison.primary
    }
    if not pairs:
        sentences = [_why_untested(comparison)]
    elif any(clear.values()):
        sentences = [_on_metric(key, found, len(pairs)) for key, found in clear.items()]
    else:
        metrics = joined([in_sentence(key) for key in clear], "or")
        sentences = [
            f"No difference in {metrics} is significant, so there is no winner. The intervals "
            "below show how large a difference could have been missed."
        ]
    return [*(Finding("", Tone.MIXED, text) for text in sentences), *_on_misleading(comparison)]


def _why_untested(comparison: Comparison) -> str:
    if len(comparison.groups) == 1:
        return f"There is only {comparison.groups[0].who}, so no difference is tested."
    if not comparison.of_single_tables:
        return "No difference is tested, because too few problems were played in common."
    return "No difference is tested, because these sessions cannot be paired on one problem."


def _on_metric(key: str, clear: list[Pair], tested: int) -> str:
    if not clear:
        return f"{METRICS[key].title}: no difference is significant."
    higher, lower = _HIGHER_AND_LOWER.get(key, ("scored higher than", "scored lower than"))

    def is_higher(pair: Pair) -> bool:
        difference = pair.differences[key]
        return bool(difference and difference.value > 0)

    if len({pair.second for pair in clear}) == 1:  # All are against one baseline.
        clauses = [
            f"{joined([pair.first for pair in alike])} "
            f"{higher if is_higher(alike[0]) else lower} {alike[0].second}"
            for alike in grouped(clear, is_higher)
        ]
    else:
        lower_wins = key in DISTANCES
        wins = [
            (pair.first, pair.second)
            if is_higher(pair) != lower_wins
            else (pair.second, pair.first)
            for pair in clear
        ]
        clauses = _winners_first(wins, lower if lower_wins else higher)
    rest = " No other difference is significant." if len(clear) < tested else ""
    return f"{METRICS[key].title}: {'; '.join(clauses)}.{rest}"


def _winners_first(wins: list[tuple[str, str]], beat: str) -> list[str]:
    """Give a clause for each winner of the (winner, loser) pairs. Whoever beat most comes first."""
    by_winner = sorted(grouped(wins, lambda win: win[0]), key=len, reverse=True)
    return [f"{own[0][0]} {beat} {joined([loser for _, loser in own])}" for own in by_winner]


def _on_misleading(comparison: Comparison) -> list[Block]:
    if not (flagged := sum(is_misleading(audited.result) for audited in comparison.counted)):
        return []
    text = (
        f"Misleading alignment in {plural(flagged, 'session')}: the table looks closer to the "
        "benchmark than the projection does overall, yet earns less or strays within episodes."
    )
    return [Prose(text, "warning")]
