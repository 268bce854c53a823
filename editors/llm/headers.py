"""A user's own request headers. As with a key, each value comes from an environment variable."""

import os
import re
from collections.abc import Mapping, Sequence

from ...engine.errors import BadInput

_HEADER_NAME = re.compile(r"[A-Za-z0-9_.-]{1,100}")
_SET_BY_HTTP = ("host", "content-length", "content-type", "transfer-encoding", "connection")


def variables_by_header(setting: Sequence[str] | str) -> dict[str, str]:
    """Read the `header_env` setting. No error repeats it, as it may hold a secret by mistake."""
    items = (setting if isinstance(setting, str) else ",".join(setting)).split(",")
    variables: dict[str, str] = {}
    for item in filter(str.strip, items):
        header, _, variable = map(str.strip, item.partition("="))
        if not variable or not _HEADER_NAME.fullmatch(header):
            raise BadInput(
                "--header-env takes a header's name and the environment variable that holds its "
                "value, as in anthropic-workspace-id=MY_WORKSPACE."
            )
        if header.lower() in _SET_BY_HTTP:
            raise BadInput(f"--header-env cannot set {header}, which the request itself needs.")
        if header.title() in variables:
            raise BadInput(f"--header-env names the header {header} twice.")
        variables[header.title()] = variable
    return variables


def read_headers(variables: Mapping[str, str]) -> dict[str, str]:
    """Give each header with the value of its environment variable."""
    headers = {}
    for header, variable in variables.items():
        value = os.environ.get(variable, "").strip()
        if not value:
            is_a_name = re.fullmatch(r"[A-Z][A-Z0-9_]*", variable)
            raise BadInput(
                f"{variable if is_a_name else 'the variable that --header-env names'} is not set. "
                f"Put the value of the header {header} in that environment variable."
            )
        if re.search(r"[^ -~]", value):
            raise BadInput(f"{variable} has a line break or another character that no header has.")
        headers[header] = value
    return headers
