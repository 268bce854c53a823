"""A user's prompt template. It is given plain data, and can reach nothing else."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ...engine.errors import BadInput, suggest
from ...engine.text import one_line, read_text

PARTS = ("task", "form", "hotel", "table", "rules", "report", "history", "closing")
"""The usual prompt's texts, in its order."""
MOST_CHARACTERS = 200_000
MOST_STEPS = 3_000_000


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**"))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        """One of these can fill the memory, or take an hour, in a single step."""
        sizes = [abs(n) if isinstance(n, int | float) else len(n) for n in (left, right)]
        repeats = not all(isinstance(n, int | float) for n in (left, right))
        if operator == "**":
            huge = sizes[1] > 64 or sizes[0] > 1e18
        else:
            huge = sizes[0] * sizes[1] > (MOST_CHARACTERS if repeats else 1e100)
        if huge:
            raise ValueError(f"the result of {operator} is too large")
        return super().call_binop(context, operator, left, right)


@lru_cache(maxsize=8)
def _compiled(text: str) -> Template:
    sandbox = _Sandbox(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    del sandbox.globals["lipsum"], sandbox.filters["random"]  # a prompt must be repeatable
    try:
        tree = sandbox.parse(text)
        unknown = meta.find_undeclared_variables(tree) - {"view", *PARTS}
        template = sandbox.from_string(text)
    except TemplateSyntaxError as error:
        raise BadInput(f"line {error.lineno}: {one_line(error.message or '')}") from None
    except (RecursionError, SyntaxError):
        raise BadInput("it is nested too deeply.") from None
    if list(meta.find_referenced_templates(tree)):
        raise BadInput("a template cannot read other files.")
    if unknown:
        name = min(unknown)
        raise BadInput(
            f"there is no variable {one_line(name, 40)}. {suggest(name, ('view', *PARTS))}"
        )
    return template


def read_template(path: Path) -> str:
    text = read_text(path).replace("\r\n", "\n")
    try:
        if not text.strip():
            raise BadInput("it is empty.")
        _compiled(text)
    except BadInput as error:
        raise BadInput(f"the prompt template {path}: {error}") from None
    return text


@contextmanager
def _limited_steps() -> Iterator[None]:
    steps = iter(range(MOST_STEPS))

    def trace(*_: object) -> Callable[..., Any]:
        if next(steps, None) is None:
            raise ValueError("it takes too many steps")
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(earlier)


def render(text: str, variables: Mapping[str, object]) -> str:
    pieces, size = [], 0
    try:
        template = _compiled(text)
        with _limited_steps():
            for piece in template.generate(variables):
                pieces.append(piece)
                if (size := size + len(piece)) > MOST_CHARACTERS:
                    raise ValueError(f"it gives over {MOST_CHARACTERS:,} characters")
    except Exception as error:  # a template can raise any of Python's
        cause = one_line(str(error)).rstrip(".") or type(error).__name__
        raise BadInput(f"the prompt template failed: {cause}.") from None
    if not (prompt := "".join(pieces).encode(errors="replace").decode().strip()):
        raise BadInput("the prompt template gave no text.")
    return prompt
