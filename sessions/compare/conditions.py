"""What a session was played under, in words that can be set side by side."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import astuple, replace

from ...editors.base import USUAL_SETTINGS, ModelSettings
from ...engine.text import listed, one_line
from ..store.events import Header
from ..store.state import State

TITLES = {
    "budget": "Budgets differ",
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
"""These are shown, and do not make one editor or arm into two."""


def fingerprint(value: object) -> str:
    """A whole number is the same with a point, as it has one after a trip through a file."""
    data = re.sub(rb"\.0(?=[],}])", b"", msgspec.json.encode(value))
    return hashlib.sha256(data).hexdigest()[:8]


def problem_terms(header: Header) -> dict[str, object]:
    """What the problems of one study have in common. It gives nothing hidden away."""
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
    return " then ".join(dict.fromkeys(one_line(str(value)) for value in values))


def _of_model(used: Sequence[ModelSettings]) -> dict[str, str]:
    return {
        "temperature": _then(f"{settings.temperature or 0:g}" for settings in used),
        "thinking": _then("on" if settings.thinking else "off" for settings in used),
        "reply limit": str(used[-1].reply_tokens or "usual"),
        "prompt": _then(fingerprint(s.template) if s.template else "usual" for s in used),
    }


def conditions_of(header: Header, state: State) -> dict[str, str]:
    """By the keys of TITLES. Those that do not apply are left out."""
    shuffled = header.shuffled or any(turn.shuffled for turn in state.turns)
    rules = state.first_rules if header.study else state.rules
    found = {
        "budget": f"{header.budget:,}" if header.budget else "none",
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
        found |= _of_model(state.settings_used or [USUAL_SETTINGS])
        found["token cap"] = f"{cap:,}" if (cap := state.usage.token_cap) else "none"
    return found


def differences(named: Sequence[tuple[str, Mapping[str, str]]]) -> list[str]:
    """A sentence for each condition that is not the same for all."""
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
