"""Quote the paths and names in a command that is printed for the user to paste."""

import re
import shlex
import sys

_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:+-]+")


def shell_words(*words: object) -> str:
    """Join the words with spaces, quoting each one as this system's shell expects.

    For example, `my rates.xlsx` becomes `'my rates.xlsx'` on Linux and macOS. On Windows it becomes
    `"my rates.xlsx"`, because cmd.exe takes a single quote for a part of the name.
    """
    quote = _quote_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def _quote_for_windows(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # Backslashes are literal, except just before a double quote, where they must be doubled.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
