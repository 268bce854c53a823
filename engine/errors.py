"""Errors that are meant for the user: a line or two with the cause and the cure."""

from collections.abc import Iterable
from difflib import get_close_matches


class RepairError(Exception):
    """The base of every error that is shown without a traceback. `status` is the exit status."""

    status = 1


class NotAllowed(RepairError):
    """The protocol forbids this now, for example because the session is locked."""


class BadInput(RepairError):
    """A patch, a file or a flag is wrong."""

    status = 2


class PatchError(BadInput):
    """A patch was refused, and none of it was applied. The message gives the reason."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the choice nearest to `word`, or lists them if none is near."""
    known = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word[:100].lower(), known, n=1)
    return (
        f"Did you mean {known[close[0]]}?"
        if close
        else f"Choose from: {', '.join(known.values())}."
    )
