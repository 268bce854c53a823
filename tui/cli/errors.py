"""Print errors and warnings on standard error. It imports nothing slow, so --help stays quick."""

import sys

from ...engine.errors import RepairError
from ...engine.text import plain


def complain(error: RepairError) -> int:
    print(f"error: {plain(str(error))}", file=sys.stderr)
    return error.status


def show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {plain(str(message))}", file=sys.stderr)
