"""Which options a request carries, and which it has given up."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from ..base import ModelSettings
from .faults import Fault
from .providers import Provider
from .reply import SCHEMA

Sent: TypeAlias = dict[str, dict[str, Any]]
"""Each option's name, and its fields."""

SHORT_REPLY, LONG_REPLY = 4_096, 16_384
SHORT_REPLIES = "short_replies"
"""Given up for a model that reasons whatever it is told."""

_FORMATS = {
    "json_schema": {
        "type": "json_schema",
        "json_schema": {"name": "patch", "strict": True, "schema": SCHEMA},
    },
    "json_object": {"type": "json_object"},
}
_TOKEN_FIELDS = ("max_tokens", "max_completion_tokens")
_OTHER_WORDS = {
    "thinking": "reasoning|think",
    **dict.fromkeys(_FORMATS, "schema|structured|grammar|json[_ ](mode|object)|mime type"),
    **dict.fromkeys(_TOKEN_FIELDS, "max_?output_?tokens"),
}


class Options:
    def __init__(self, provider: Provider, settings: ModelSettings, dropped: Iterable[str]) -> None:
        self._provider, self._settings = provider, settings
        self.dropped = set(dropped)

    @property
    def reply_tokens(self) -> int:
        reasons = self._settings.thinking or SHORT_REPLIES in self.dropped
        return self._settings.reply_tokens or (LONG_REPLY if reasons else SHORT_REPLY)

    def to_send(self) -> Sent:
        provider = self._provider
        sent: Sent = {"temperature": {"temperature": self._settings.temperature or 0}}
        for name in self._first_left(provider.formats):
            sent[name] = {"response_format": _FORMATS[name]}
        for name in self._first_left((provider.token_field, *_TOKEN_FIELDS)):
            sent[name] = {name: self.reply_tokens}
        if switch := provider.thinking if self._settings.thinking else provider.no_thinking:
            sent["thinking"] = switch
        return {name: fields for name, fields in sent.items() if name not in self.dropped}

    def _first_left(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.dropped][:1]

    def give_way(self, fault: Fault, sent: Sent, model: str, *, proven: bool) -> bool:
        """Drop what the server may have refused. Says whether another try would differ.

        `proven` options have had an answer, so a fault that names none of them is not theirs.
        """
        if fault.no_room_for_limit:  # with no limit, a reply gets what the context has left
            self.dropped.update(_TOKEN_FIELDS)
        elif not fault.may_be_an_option:
            return False
        elif named := _named(fault, sent, model):
            self.dropped.add(named)
        elif not proven:
            unusual = {*_FORMATS, "thinking"}
            self.dropped |= unusual if unusual & sent.keys() else {"temperature", *_TOKEN_FIELDS}
        return self.to_send() != sent

    def drop_formats(self) -> None:
        self.dropped.update(_FORMATS)

    def make_room_to_reason(self) -> None:
        if not self._settings.reply_tokens and not self._settings.thinking:
            self.dropped.add(SHORT_REPLIES)


def _named(fault: Fault, sent: Sent, model: str) -> str | None:
    """By its field if one is named, and else by the words that servers use for it."""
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
    kinds = [name for name in _FORMATS if name in sent]
    return fields_of(sent) | ({"response_format": kinds[0]} if kinds else {})
