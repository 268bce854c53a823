"""Count tokens without a tokenizer."""

import re
from functools import lru_cache

_PIECE = re.compile(r" ?[A-Za-z]{1,9}| ?[!-/:-@\[-`{-~]{1,2}|[\s\S]")


def estimate_tokens(text: str) -> int:
    """Count as the dearer tokenizers do, which spend a token on each digit and its space."""
    return sum(map(_tokens_in_line, text.split("\n"))) + text.count("\n")


@lru_cache(maxsize=2048)
def _tokens_in_line(line: str) -> int:
    """Most lines of a prompt are the same from one call to the next, so counts are kept."""
    return _PIECE.subn("", line)[1]
