"""Keep libraries from logging."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def no_logging() -> Iterator[None]:
    """Their tracebacks drown the message, and hold paths."""
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(level)
