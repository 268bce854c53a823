"""Keep libraries from logging."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def no_logging() -> Iterator[None]:
    """Silence all logging. A library's tracebacks would bury our message, and reveal paths."""
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(level)
