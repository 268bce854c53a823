"""Who did what in a session, and at what cost."""

from ..engine.text import one_line
from .archive import Entry
from .state import State


def author(entry: Entry) -> str:
    """A proposal's author, with what kind of author that is."""
    who, turn = one_line(entry.who, 60), entry.turn
    if turn:
        notes = [one_line(turn.model, 60), "shuffled" * turn.shuffled]
        return f"{who} ({', '.join(filter(None, notes))})" if any(notes) else who
    return f"{who} ({'outside agent' if entry.origin == 'agent' else 'person'})"


def authors(state: State) -> list[str]:
    """Everyone who proposed or decided, in order of appearance."""
    firsts = {(entry.who, entry.origin, id(entry.turn)): entry for entry in state.archive.entries}
    names = [author(entry) for entry in firsts.values()]
    return list(dict.fromkeys(names + [f"{one_line(who, 60)} (person)" for who in state.deciders]))


def editors(state: State) -> list[str]:
    """The bare names of those who proposed."""
    return list(dict.fromkeys(entry.who for entry in state.archive.entries))


def served_models(state: State) -> list[str]:
    return list(dict.fromkeys(e.exchange.model for e in state.archive.entries if e.exchange))
