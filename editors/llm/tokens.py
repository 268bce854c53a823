"""Count tokens without a tokenizer."""

import re

_PIECE = re.compile(r" ?[A-Za-z]{1,9}| ?[!-/:-@\[-`{-~]{1,2}|[\s\S]")


def estimate_tokens(text: str) -> int:
    """Count as the dearer tokenizers do, which spend a token on each digit and its space."""
    return _PIECE.subn("", text)[1]
