"""A proposal in full: its patch and rationale, and for a model the exact prompt and reply."""

from rich.console import Group
from rich.text import Text

from ....engine.model.axes import Axes
from ....engine.model.patch_text import patch_words
from ....engine.text import plain
from ....sessions.store.archive import Entry
from ....sessions.summary import author
from .text import TextScreen

MOST_EDITS = 500
MOST_SHOWN = 40_000
"""The most characters of one section that are shown, since a megabyte would stall the screen."""


def proposal_screen(entry: Entry, axes: Axes) -> TextScreen:
    sections = {"Refused": entry.refusal}
    if entry.patch:
        sections["Rationale"] = entry.patch.rationale
        sections["Patch"] = patch_words(entry.patch, axes, MOST_EDITS).replace("; ", "\n")
    if exchange := entry.exchange:
        sections[f"Reply from {exchange.model}, {exchange.reply_tokens:,} tokens"] = exchange.reply
        sections["Overlooked to read it"] = ", ".join(exchange.liberties)
        if exchange.reasoning not in exchange.reply:
            sections["Reasoning"] = exchange.reasoning
        sections[f"Prompt, {exchange.prompt_tokens:,} tokens"] = exchange.prompt
        sections["Sent with"] = ", ".join(f"{k} {v}" for k, v in exchange.options.items())
    parts = []
    for title, text in sections.items():
        if text:
            rest = "\n… the rest is in the session file." if len(text) > MOST_SHOWN else ""
            parts += [Text(plain(title), "bold"), Text(plain(text[:MOST_SHOWN]) + rest + "\n")]
    number = "" if entry.id is None else f" #{entry.id}"
    return TextScreen(f"Proposal{number} by {author(entry)}", Group(*parts))
