"""Plain stand-ins for the signs that a terminal's encoding lacks, as under a Latin-1 locale."""

import codecs
import io
import locale
import os
import sys

_ERRORS = "repair-console"
_STAND_INS = {
    sign: plain
    for signs, plain in {
        "─━–—−▔▁": "-",
        "│┃▐▌▊▎▏▕├┤": "|",
        "╭╮╰╯┌┐└┘": "+",
        "▲▴↑": "^",
        "▼▾↓": "v",
        "→▶›▸": ">",
        "←◀": "<",
        "▂▃": "_",
        "▄▅": "=",
        "▆▇█": "#",
        "●•✓⟳◆": "*",
        "○": "o",
        "·…": ".",
        "░": ":",
        "✗×": "x",
        "≠±": "~",
        "€": "E",
        "∞": "-",
    }.items()
    for sign in signs
}


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """Replace each sign with exactly one character, so that columns stay in line."""
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    return "".join(_STAND_INS.get(sign, "?") for sign in signs), error.end


def _follow_locale() -> None:
    """Python takes every terminal for UTF-8. On Unix, the locale says what it really speaks."""
    encoding = codecs.lookup(locale.getencoding()).name
    if os.name != "posix" or encoding in ("ascii", "utf-8") or os.environ.get("PYTHONIOENCODING"):
        return  # ASCII only means that no locale was chosen.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.isatty():
            stream.reconfigure(encoding=encoding)


def spell_within_encoding() -> None:
    """Have output use the terminal's encoding, with a stand-in for each sign that it lacks."""
    _follow_locale()
    codecs.register_error(_ERRORS, _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_ERRORS)
