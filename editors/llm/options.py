"""Choose the options that a request carries, and give up those that a server refuses."""

import re
from collections.abc import Iterable
from typing import Any

from ..base import ModelSettings
from .faults import Fault
from .providers import Provider
from .reply import SCHEMA

type Sent = dict[str, dict[str, Any]]
"""The options of one request: each option's name, with the fields that it adds to the body."""

SHORT_REPLY, LONG_REPLY = 4_096, 16_384
SHORT_REPLIES = "short_replies"
"""This is listed as dropped for a model that reasons whatever it is told, to give it room."""

_FORMATS = {
    "json_schema": {
        "type": "json_schema",
        "json_schema": {"name": "patch", "strict": True, "schema": SCHEMA},
    },
    "json_object": {"type": "json_object"},
}
_TOKEN_FIELDS = ("max_tokens", "max_completion_tokens")
_THINKING = ("thinking_budget", "thinking")
_OTHER_WORDS = {
    **dict.fromkeys(_THINKING, "reasoning|think"),
    **dict.fromkeys(_FORMATS, "schema|structured|grammar|json[_ ](mode|object)|mime type"),
    **dict.fromkeys(_TOKEN_FIELDS, "max_?output_?tokens"),
}
_SUSPECTS = (
    (),
    ("thinking_budget",),
    _THINKING,
    ("json_schema",),
    (*_FORMATS,),
    ("temperature",),
    (*_THINKING, *_FORMATS),
    (*_THINKING, *_FORMATS, "temperature", *_TOKEN_FIELDS),
)
"""What to leave out, in turn, while a server refuses requests without saying why.

Each option is first tried alone, so that one which the server does take is not lost with another.
"""


class Options:
    """The options for one server and model. All of a session's restarts share them."""

    def __init__(self, provider: Provider, settings: ModelSettings, dropped: Iterable[str]) -> None:
        self._provider, self._settings = provider, settings
        self._refused = set(dropped)
        self._suspects = iter(_SUSPECTS)
        self._suspected: tuple[str, ...] = next(self._suspects)

    @property
    def dropped(self) -> set[str]:
        """The names of the options that requests now leave out."""
        unused = () if self._provider.thinking_budget else ("thinking_budget",)
        return self._refused.union(self._suspected).difference(unused)

    @property
    def reply_tokens(self) -> int:
        reasons = self._settings.thinking or SHORT_REPLIES in self._refused
        return self._settings.reply_tokens or (LONG_REPLY if reasons else SHORT_REPLY)

    def to_send(self) -> Sent:
        """Give the first choice that is left for each kind of option."""
        provider, dropped = self._provider, self.dropped
        switches = {"thinking": provider.no_thinking}
        if self._settings.thinking:
            switches = {"thinking_budget": provider.thinking_budget, "thinking": provider.thinking}
        choices: list[Sent] = [
            {"temperature": {"temperature": self._settings.temperature or 0}},
            {name: {"response_format": _FORMATS[name]} for name in provider.formats},
            {name: {name: self.reply_tokens} for name in (provider.token_field, *_TOKEN_FIELDS)},
            {name: fields for name, fields in switches.items() if fields},
        ]
        left = ([pair for pair in kind.items() if pair[0] not in dropped] for kind in choices)
        return dict(pairs[0] for pairs in left if pairs)

    def give_way(self, fault: Fault, sent: Sent, model: str, *, proven: bool) -> bool:
        """Drop what the server may have refused, and say whether another try would differ.

        `proven` means that the same options have had an answer. A fault that names none of them is
        then not theirs.
        """
        if fault.no_room_for_limit:  # with no limit, a reply gets what the context has left
            self._refused.update(_TOKEN_FIELDS)
        elif not fault.may_be_an_option:
            return False
        elif named := _named(fault, sent, model):
            self._refused.add(named)
        elif not proven:
            self._try_other_suspects(sent)
        return self.to_send() != sent

    def _try_other_suspects(self, sent: Sent) -> None:
        """Move on until the request differs. Another restart may have done so already."""
        while self.to_send() == sent and (suspects := next(self._suspects, None)):
            self._suspected = suspects

    def drop_formats(self) -> None:
        self._refused.update(_FORMATS)

    def make_room_to_reason(self) -> None:
        if not self._settings.reply_tokens and not self._settings.thinking:
            self._refused.add(SHORT_REPLIES)


def _named(fault: Fault, sent: Sent, model: str) -> str | None:
    """Find the option that a fault blames, by its field or else by servers' words for it."""
    text = fault.text.lower()
    text = text.replace(model.lower(), "") if re.search("think|reason", model.lower()) else text
    fields = {name: "|".join(option) for name, option in sent.items()}
    words = {name: _OTHER_WORDS[name] for name in sent if name in _OTHER_WORDS}
    for patterns, said in ((fields, fault.param), (fields, text), (words, text)):
        for name, pattern in patterns.items():
            if re.search(pattern, said):
                return name
    return None


def fields_of(sent: Sent) -> dict[str, Any]:
    return {key: value for fields in sent.values() for key, value in fields.items()}


def reply_limit(fields: dict[str, Any]) -> int | None:
    return next((fields[name] for name in _TOKEN_FIELDS if name in fields), None)


def for_the_record(sent: Sent) -> dict[str, Any]:
    """Give the fields to save with a reply, in which a response format is only named."""
    kinds = [name for name in _FORMATS if name in sent]
    return fields_of(sent) | ({"response_format": kinds[0]} if kinds else {})
