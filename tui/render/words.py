"""Short phrases about findings, regions and patches, which screens and commands share."""

from collections.abc import Iterable, Sequence

from rich.table import Table
from rich.text import Text

from ...audit.conclusion import Tone
from ...editors.view import Step
from ...engine.model.axes import Axes
from ...engine.model.money import Money
from ...engine.model.patch import MOST_LISTED, Patch, edits_between, merge_edits
from ...engine.model.report import CLOSE, Row
from ...sessions.report.revenue.words import MoneyWords

BETTER, WORSE = "bold green", "bold red"
_TONES = {Tone.GOOD: "green", Tone.MIXED: "yellow", Tone.BAD: "red"}


def finding_line(badge: str, tone: Tone, text: str) -> Text:
    if not badge:
        return Text(text, "bold")
    return Text.assemble((f" {badge.upper()} ", f"bold reverse {_TONES[tone]}"), " ", text)


def hanging(items: Iterable[Sequence[str]]) -> Table:
    """A list of (mark, text), with each text wrapped beside its mark."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(justify="right", style="dim")
    for item in items:
        grid.add_row(*map(Text, item))
    return grid


def direction(row: Row, wordy: bool = False) -> Text:
    """Which way to move a region's prices, and by how many steps of the ladder on average."""
    gap = row.gap
    if gap is None:
        return Text("too few visits", "dim italic")
    if row.close:
        return Text("✓ close" if wordy else "✓", "green")
    if abs(gap) < CLOSE:
        return Text("≠ mix differs" if wordy else "≠mix", "bold")
    word, style = ("▼ lower ", "#2f9fd8") if gap > 0 else ("▲ raise ", "#d98212")
    size = f"{abs(gap):.{int(abs(gap) < 9.95)}f}"
    return Text(f"{word}{size} steps" if wordy else word[0] + size, f"bold {style}")


def change(before: float, after: float) -> Text:
    word, style = ("better", BETTER) if after < before else ("worse", WORSE)
    if after == before:
        word, style = "same", "dim"
    elif abs(after - before) < 0.001:
        word, style = f"barely {word}", "dim"
    return Text.assemble(f"{before:.3f} → {after:.3f} ", (word, style))


def tidy_patch(step: Step, axes: Axes) -> Patch | None:
    """Return a step's patch, merged into fewer edits if a search wrote it column by column."""
    patch = step.patch
    if patch and step.candidate and 1 < len(patch.edits) <= MOST_LISTED:
        merged = merge_edits(edits_between(step.parent.table, step.candidate.table), axes)
        return Patch(merged, patch.rationale) if 0 < len(merged) < len(patch.edits) else patch
    return patch


def money_text(money: Money, words: MoneyWords) -> Text:
    """A gain and its range, in green or red if it is a gain or a loss."""
    figure = words.gain(money)
    style = BETTER if money.value > 0 else WORSE if money.value < 0 else "bold"
    spread = f" ({figure.range_text})" if figure.range_text else ""
    return Text.assemble((f"{figure.text} {words.period}", style), spread)
