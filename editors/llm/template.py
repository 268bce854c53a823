"""Read and render a user's prompt template. It runs in Jinja's sandbox, on plain data."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ...engine.errors import BadInput, suggest
from ...engine.text import one_line, read_text

PARTS = ("task", "form", "hotel", "table", "rules", "report", "history", "closing")
"""The names of the usual prompt's parts, in its order. A template may use any of them."""
MOST_CHARACTERS = 200_000


@lru_cache(maxsize=8)
def _compiled(text: str) -> Template:
    sandbox = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    del sandbox.globals["lipsum"], sandbox.filters["random"]  # a prompt must be repeatable
    try:
        tree = sandbox.parse(text)
        unknown = meta.find_undeclared_variables(tree) - {"view", *PARTS}
        template = sandbox.from_string(text)
    except TemplateSyntaxError as error:
        raise BadInput(f"line {error.lineno}: {one_line(error.message or '')}") from None
    except RecursionError, SyntaxError:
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


def render(text: str, variables: Mapping[str, object]) -> str:
    pieces, size = [], 0
    try:
        for piece in _compiled(text).generate(variables):
            pieces.append(piece)
            if (size := size + len(piece)) > MOST_CHARACTERS:
                raise ValueError(f"it gives over {MOST_CHARACTERS:,} characters")
    except Exception as error:  # a template can raise any of Python's
        cause = one_line(str(error)).rstrip(".") or type(error).__name__
        raise BadInput(f"the prompt template failed: {cause}.") from None
    if not (prompt := "".join(pieces).encode(errors="replace").decode().strip()):
        raise BadInput("the prompt template gave no text.")
    return prompt
