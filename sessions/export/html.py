"""Pages with no scripts and nothing to fetch, in which all text stays text."""

from functools import cache
from pathlib import Path

import jinja2

from ...engine.text import plain
from ...engine.version import VERSION


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )


def render(template: str, **context: object) -> bytes:
    page = _environment().get_template(f"{template}.jinja")
    return page.render(version=VERSION, **context).encode()
