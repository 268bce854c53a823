"""The controls: restarts of hill climbing, which the loop does by keeping what is better."""

from random import Random

from ..engine.model.patch import Patch
from .base import Editor
from .rectangles import Suggestions, random_rectangle
from .view import View


class RandomClimb(Editor):
    budget = 2500
    restarts = 5

    def ask(self, view: View, rng: Random) -> Patch:
        return random_rectangle(view.current, view.axes, rng)


class GuidedClimb(RandomClimb):
    def __init__(self) -> None:
        self._suggestions: Suggestions | None = None

    def ask(self, view: View, rng: Random) -> Patch:
        if not self._suggestions or self._suggestions.parent is not view.current:
            self._suggestions = Suggestions(view.current, view.axes)
        return self._suggestions.draw(rng)
