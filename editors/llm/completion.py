"""Take a completion apart: the answer, the reasoning, why it ended, and what it cost."""

import re
from typing import Any, NamedTuple

from .endpoint import Endpoint
from .tokens import estimate_tokens


class Completion(NamedTuple):
    content: str
    reasoning: str
    """The reasoning that the server gave in a field of its own, and not inside the content."""
    finish_reason: str
    model: str
    prompt_tokens: int
    reply_tokens: int
    estimated: bool

    @property
    def answer(self) -> str:
        return split_reasoning(self.content)[1]

    @property
    def cut_off(self) -> bool:
        return is_cut_off(self.finish_reason)

    @property
    def lost_in_reasoning(self) -> bool:
        """Whether the reply was cut off with most of its tokens spent outside the answer."""
        answer = estimate_tokens(self.answer)
        whole = max(self.reply_tokens, estimate_tokens(self.content + self.reasoning))
        return self.cut_off and (not self.answer.strip() or (whole > 200 and 2 * answer < whole))


def is_cut_off(finish_reason: str) -> bool:
    return finish_reason.lower() in ("length", "max_tokens", "model_length")


def split_reasoning(content: str) -> tuple[str, str]:
    """Split a reply into its reasoning and its answer. Either <think> tag may be missing."""
    *before, rest = re.split("(?i)</think(?:ing)?>", content)
    answer, *after = re.split("(?i)<think(?:ing)?>", rest)
    return re.sub("(?i)<think(?:ing)?>", "", "\n".join(before + after)).strip(), answer


def _count(usage: dict[str, Any], name: str) -> int:
    value = usage.get(name)
    return value if isinstance(value, int) and 0 <= value < 2**31 else 0


def read_completion(document: dict[str, Any], prompt: str, endpoint: Endpoint) -> Completion:
    """Read a response's body. Raises LookupError, TypeError or AttributeError if it is none."""
    choice = document["choices"][0]
    message = choice["message"]
    content = message.get("content") or ""
    thoughts = [message.get(name) for name in ("reasoning_content", "reasoning", "thinking")]
    if isinstance(content, list):
        thoughts += [part.get("thinking") for part in content]
        content = "".join(part["text"] for part in content if part["type"] == "text")
    reasoning = next((text for text in thoughts if text and isinstance(text, str)), "")
    content, reasoning, model = (
        endpoint.scrub(text.encode(errors="replace").decode())
        for text in (content, reasoning, str(document.get("model") or ""))
    )
    usage = document.get("usage") or {}
    read, written = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    estimated = not (read and written)
    read = read or estimate_tokens(prompt)
    # Some servers count reasoning in the total alone.
    written = max(written, _count(usage, "total_tokens") - read)
    written = written or estimate_tokens(content + reasoning)
    finish = str(choice.get("finish_reason"))
    return Completion(content, reasoning, finish, model, read, written, estimated)
