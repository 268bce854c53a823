"""Count tokens without a tokenizer."""

import re

_PIECE = re.compile(r" ?[A-Za-z]{1,9}| ?[!-/:-@\[-`{-~]{1,2}|[\s\S]")


def estimate_tokens(text: str) -> int:
    """As the dearer tokenizers count, which spend a token on each digit and on the space before."""
    return _PIECE.subn("", text)[1]
