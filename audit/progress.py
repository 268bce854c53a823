"""How a long audit tells its caller how far it has come."""

from collections.abc import Callable

type Progress = Callable[[int, int], object]
"""A function that is called with the work done so far, and the work in all."""
