"""Who did what in a session, and at what cost."""

from collections.abc import Sequence

from ..audit.conclusion import Finding
from ..engine.model.changes import Change
from ..engine.text import one_line, plural
from .report.revenue.words import MoneyWords, money_words
from .session import INFORMED, Session
from .store.archive import Entry
from .store.state import Conditions, State


def author(entry: Entry) -> str:
    """Name a proposal's author, and say whether that is a person, an editor or an agent."""
    who, turn = one_line(entry.who, 60), entry.turn
    if entry.origin == "editor" and not turn:
        return f"the {who}"
    if turn:
        notes = [one_line(turn.model, 60), "shuffled" if turn.shuffled else ""]
        return f"{who} ({', '.join(filter(None, notes))})" if any(notes) else who
    return f"{who} ({'outside agent' if entry.origin == 'agent' else 'person'})"


def authors(state: State) -> list[str]:
    """Everyone who proposed or decided, in order of appearance."""
    firsts = {(entry.who, entry.origin, id(entry.turn)): entry for entry in state.archive.entries}
    names = [author(entry) for entry in firsts.values()]
    return list(dict.fromkeys(names + [f"{one_line(who, 60)} (person)" for who in state.deciders]))


def editors(state: State) -> list[str]:
    """List the names of everyone who proposed a patch."""
    return list(dict.fromkeys(entry.who for entry in state.archive.entries))


def served_models(state: State) -> list[str]:
    return list(dict.fromkeys(e.exchange.model for e in state.archive.entries if e.exchange))


def dropped_options(state: State) -> tuple[str, ...]:
    exchanges = (entry.exchange for entry in reversed(state.archive.entries) if entry.exchange)
    return next((exchange.dropped for exchange in exchanges), ())


def usage(state: State) -> str:
    """Say what the model has cost, or return an empty string if it was never called."""
    if not state.usage.calls:
        return ""
    cap = f" of {state.usage.token_cap:,}" if state.usage.token_cap else ""
    calls, refusals = plural(state.usage.calls, "call"), plural(state.refusals, "refusal")
    return f"{calls}, {state.usage.tokens:,}{cap} tokens, {refusals}"


def assumed_text(conditions: Conditions) -> str:
    """Warn that the scenario's demand was assumed, if it was.

    The warning names no key of the scenario, since those would give the benchmark's rule away.
    """
    if not conditions.demand_assumed:
        return ""
    return (
        "Demand is assumed from the hotel's rooms, days and prices, where the scenario is silent."
    )


def grid_notes(conditions: Conditions) -> list[str]:
    """How the start grid was read."""
    return [one_line(note, 2000) for note in conditions.layout.notes] if conditions.layout else []


def tidied_text(state: State) -> str:
    if not (tidied := state.lock and state.lock.tidied):
        return ""
    return (
        f"The selector tidied candidate {tidied.parent}: no price newly falls as the hotel fills, "
        "and an untested cell changes only to avoid that, or to keep a rectangle whole."
    )


def spent(state: State) -> str:
    cap = f" of {state.budget:,}" if state.budget else ""
    return f"{state.evaluations:,}{cap} evaluation{'s' if cap or state.evaluations != 1 else ''}"


def refit_text(conditions: Conditions) -> str:
    if not conditions.needs_refit:
        return ""
    return (
        "This hotel's file has no reservations, so its money is only the simulator's. Run fit "
        "again, to have changes chosen and priced on your real reservations."
    )


def words_for_money(session: Session) -> MoneyWords:
    return money_words(session.axes.currency, session.conditions.reservations)


def money_headline(session: Session) -> Finding | None:
    """What the audit says of the table's money, if the session has reservations and is audited."""
    state = session.state
    if not state.money:
        return None
    searched = bool(state.turns or state.evaluations)
    return words_for_money(session).headline(state.money, len(session.changes()), searched=searched)


def standing(session: Session) -> str:
    """One line on where a session stands."""
    state = session.state
    informed = "informed by an earlier audit, " if session.conditions.informed else ""
    start = f"{one_line(str(session.path), 4096)}: {session.conditions.scenario}, {informed}"
    if state.gain:
        changes = plural(state.rules.count(state.table), "change")
        if state.audited or not (state.table != state.rules.start).any():
            return f"{start}{changes}{', audited' if state.audited else ''}"
        return f"{start}{changes}, {words_for_money(session).with_range(state.gain)}"
    stage = "audited" if state.result else "locked" if state.lock else "current"
    score = f"training mismatch {state.mismatch:.3f}"
    return f"{start}{spent(state)}, {stage} candidate {state.current}, {score}"


def change_lines(changes: Sequence[Change], most: int) -> list[str]:
    lines = [f"{number}. {change.text}" for number, change in enumerate(changes[:most], 1)]
    if rest := len(changes) - len(lines):
        lines.append(f"… and {rest:,} more. An .xlsx export lists every changed cell.")
    return lines


def session_notes(session: Session) -> list[str]:
    """What a reader of an export should know, besides the conclusion."""
    who = (
        ", ".join(
            authors(session.state) or [one_line(t.editor, 60) for t in session.state.turns[-1:]]
        )
        or "nobody"
    )
    notes = [f"Edited by {who}, in {spent(session.state)}.", assumed_text(session.conditions)]
    notes += [session.state.rules.words, tidied_text(session.state)]
    notes += [INFORMED] if session.conditions.informed and not session.state.audited else []
    return [note for note in notes if note] + grid_notes(session.conditions)
