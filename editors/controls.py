"""The two control editors, which propose random rectangles.

The repair loop keeps a proposal only if it is better, so each restart is a hill climb.
"""

from functools import partial
from random import Random

from ..engine.model.patch import Patch
from .base import Editor
from .rectangles import Suggestions, random_rectangle, within_rules
from .view import View


class RandomClimb(Editor):
    budget = 2500
    restarts = 5

    def ask(self, view: View, rng: Random) -> Patch:
        draw = partial(random_rectangle, view.current, view.axes, rng)
        return within_rules(draw, view.current, view.rules)


class GuidedClimb(RandomClimb):
    def __init__(self) -> None:
        self._suggestions: Suggestions | None = None

    def ask(self, view: View, rng: Random) -> Patch:
        if not self._suggestions or self._suggestions.parent is not view.current:
            self._suggestions = Suggestions(view.current, view.axes)
        return within_rules(partial(self._suggestions.draw, rng), view.current, view.rules)
