"""Who did what in a session, and at what cost."""

from ..audit.words import misleading_text, unvisited_text, verdict_text
from ..engine.text import one_line, plural
from .session import Session
from .store.archive import Entry
from .store.state import State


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


def usage(state: State) -> str:
    """What the model has cost, or nothing if there was no call."""
    if not state.calls:
        return ""
    cap = f" of {state.token_cap:,}" if state.token_cap else ""
    calls, refusals = plural(state.calls, "call"), plural(state.refusals, "refusal")
    return f"{calls}, {state.tokens:,}{cap} tokens, {refusals}"


def assumed_text(session: Session) -> str:
    """It names no key, since those would give the benchmark's rule away."""
    if not any(key.startswith(("demand", "markets")) for key in session.header.scenario.assumed):
        return ""
    return (
        "Demand is assumed from the hotel's rooms, days and prices, where the scenario is silent."
    )


def spent(state: State) -> str:
    cap = f" of {state.budget:,}" if state.budget else ""
    return f"{state.evaluations:,}{cap} evaluation{'s' * (state.evaluations != 1 or bool(cap))}"


def standing(session: Session) -> str:
    state = session.state
    stage = "audited" if state.result else "locked" if state.lock else "current"
    return (
        f"{one_line(str(session.path), 4096)}: {session.header.scenario.name}, {spent(state)}, "
        f"{stage} candidate {state.current}, training mismatch {state.mismatch:.3f}"
    )


def session_notes(session: Session) -> list[str]:
    """What a reader of an export should know."""
    state, result = session.state, session.state.result
    notes = ["This is the current table. Nothing is known yet about what it earns."]
    if result:
        untested = unvisited_text(result, session.axes.cells)
        notes = [verdict_text(result), misleading_text(result), untested]
    who = ", ".join(authors(state)) or "nobody"
    notes += [f"Edited by {who}, in {spent(state)}.", assumed_text(session)]
    return [note for note in notes if note]
