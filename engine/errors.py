"""Errors that are meant for the user: a line or two with the cause and the cure."""

from collections.abc import Iterable
from difflib import get_close_matches


class RepairError(Exception):
    """Something failed. `status` is the command line's exit status."""

    status = 1


class NotAllowed(RepairError):
    """The protocol forbids this now: the session is locked, or its budget is spent."""


class BadInput(RepairError):
    """A patch, a file or a flag is wrong."""

    status = 2


class PatchError(BadInput):
    """A patch was refused whole. The message is the reason."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The likely spelling of `word`, or else the choices."""
    known = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word[:100].lower(), known, n=1)
    return (
        f"Did you mean {known[close[0]]}?"
        if close
        else f"Choose from: {', '.join(known.values())}."
    )
