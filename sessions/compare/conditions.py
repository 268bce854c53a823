"""The conditions that a session was played under, as words that can be set side by side."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import astuple, replace

from ...editors.base import USUAL_SETTINGS
from ...editors.llm.sent import NOT_SENT, refused_in, sent_settings
from ...engine.text import listed, one_line
from ..store.events import Header
from ..store.state import State

TITLES = {
    "budget": "Budgets differ",
    "time limit": "Time limits differ",
    "cell traffic": "Cell traffic differs",
    "rules": "Rules on changes differ",
    "start": "Start tables differ",
    "regions": "The regions shown differ",
    "finalists": "The selector's finalists differ",
    "reports": "Reports differ",
    "restarts": "Restarts differ",
    "player": "Seats were taken differently",
    "model": "Models differ",
    "endpoint": "Endpoints differ",
    "temperature": "Temperatures differ",
    "thinking": "Thinking differs",
    "reply limit": "Reply limits differ",
    "prompt": "Prompts differ",
    "token cap": "Token caps differ",
}
INCIDENTAL = ("token cap", "player")
"""These conditions are shown, but they never split one editor or arm into two groups."""
REFUSABLE = ("temperature", "thinking", "reply limit")
"""These conditions are what was sent to a model, which a server may have forced to change."""


def fingerprint(value: object) -> str:
    """Give a short digest of a value. It is the same for 3 and 3.0 as files mix them."""
    data = re.sub(rb"\.0(?=[],}])", b"", msgspec.json.encode(value))
    return hashlib.sha256(data).hexdigest()[:8]


def problem_terms(header: Header) -> dict[str, object]:
    """Give what the problems of one trial must have in common, without anything hidden."""
    scenario = header.audit_scenario
    return {
        "scenario": scenario.name if header.blind else fingerprint(replace(scenario, name="")),
        "start": _start(header),
        "regions": list(astuple(scenario.regions)),
        "rules": fingerprint((header.max_changes, header.max_shift, header.keep)),
    }


def _start(header: Header) -> str:
    drawn = header.blind and header.scenario.name == "blind-damaged"
    return "drawn" if drawn else f"table {fingerprint(header.start)}"


def _then(values: Iterable[object]) -> str:
    """Describe a condition that may have changed during the session, as in "0 then 0.7"."""
    return " then ".join(dict.fromkeys(one_line(str(value)) for value in values))


def _of_model(state: State) -> dict[str, str]:
    """Describe the requests that a model answered, which may lack settings that were asked for."""
    asked = state.settings_used or [USUAL_SETTINGS]
    found = {"prompt": _then(fingerprint(s.template) if s.template else "usual" for s in asked)}
    sent = [sent_settings(entry.exchange) for entry in state.archive.entries if entry.exchange]
    if sent:
        found["temperature"] = _then(settings.temperature for settings in sent)
        found["thinking"] = _then(settings.thinking for settings in sent)
        limit = str(asked[-1].reply_tokens or "usual")
        found["reply limit"] = limit if sent[-1].has_reply_limit else NOT_SENT
    return found


def refused_settings(state: State) -> list[str]:
    """List the settings that a model's server refused at any time in the session."""
    exchanges = (entry.exchange for entry in state.archive.entries if entry.exchange)
    return sorted({*refused_in(exchange) for exchange in exchanges})


def conditions_of(header: Header, state: State) -> dict[str, str]:
    """Describe the session's conditions under the keys of TITLES, leaving out those it lacks."""
    shuffled = header.shuffled or any(turn.shuffled for turn in state.turns)
    rules = state.first_rules if header.study else state.rules
    found = {
        "budget": f"{header.budget:,}" if header.budget else "none",
        "time limit": f"{header.minutes:g} min" if header.minutes else "none",
        "cell traffic": "shown" if state.conditions.cell_traffic else "withheld",
        "rules": rules.words.removeprefix("Rules: ").rstrip(".") or "none",
        "start": _start(header),
        "regions": "×".join(map(str, state.axes.region_shape)),
        "finalists": str(header.finalists),
        "reports": "shuffled" if shuffled else "true",
    }
    if state.turns or state.archive.entries or state.conditions.seat:
        found["restarts"] = _then(turn.restarts for turn in state.turns) or "1"
    if state.conditions.seat and (entries := state.archive.entries):
        ways = {"agent": "an outside agent", "person": "a person"}
        found["player"] = _then(ways.get(entry.origin, entry.origin) for entry in entries)
    if asked := [turn for turn in state.turns if turn.endpoint]:
        found |= {
            "model": _then(t.model for t in asked),
            "endpoint": _then(t.endpoint for t in asked),
        }
        found |= _of_model(state)
        found["token cap"] = f"{cap:,}" if (cap := state.usage.token_cap) else "none"
    return found


def differences(named: Sequence[tuple[str, Mapping[str, str]]]) -> list[str]:
    """Write a sentence for each condition that is not the same for all of the named sessions."""
    notes = []
    for key, title in TITLES.items():
        kinds: dict[str, dict[str, None]] = {}
        for name, conditions in named:
            if key in conditions:
                kinds.setdefault(conditions[key], {})[name] = None
        if len(kinds) > 1:
            parts = [f"{value} for {listed(list(names), 8)}" for value, names in kinds.items()]
            more = f"; and {len(parts) - 8} more" if len(parts) > 8 else ""
            notes.append(f"{title}: {'; '.join(parts[:8])}{more}.")
    return notes
