"""What a workbench asks of the session's goal, which is either likeness or revenue."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text

from ....engine.model.axes import Table
from ....engine.model.changes import Change
from ....engine.model.patch import Patch
from ....engine.text import one_line
from ..controller import Controller
from ..screens.base import Dialog
from ..snapshot import Snapshot
from ..widgets.board import Board
from ..widgets.revenue_board import RevenueBoard

type KeyOf = Callable[[str], str]
"""A function that gives the key of a command, as the user's settings have it."""
type Keys = Sequence[str | tuple[str, str]]
"""The commands on the key bar, each as its name, or as its name and a label."""
type MakeChangesDialog = Callable[[Snapshot], Dialog[tuple[Change, bool]]]


class GoalView(ABC):
    """The board, the words and the few actions that differ from one goal to the other."""

    WITHHELD: ClassVar[tuple[str, ...]] = ()
    """The commands that mean nothing under this goal."""

    board: Board | RevenueBoard

    @abstractmethod
    def help_text(self, about_grid: Sequence[str]) -> list[str]:
        """Give the paragraphs of the help, with those about the user's grid among them."""

    @abstractmethod
    def score(self, snapshot: Snapshot) -> list[Text]:
        """Give the parts of the top line that say how good the current table is."""

    @abstractmethod
    def first_hint(self, snapshot: Snapshot, editor: str, key: KeyOf) -> Text:
        """Say what to try first, in a session that has no patch yet."""

    @abstractmethod
    def usual_keys(self, snapshot: Snapshot) -> Keys:
        """List the keys to show while there is no draft, proposal or run."""

    @abstractmethod
    def draft_caption(self, snapshot: Snapshot, patch: Patch, table: Table, base: Table) -> Text:
        """Say what a draft does. Its `patch` turns the table `base` into `table`."""

    @abstractmethod
    def dropped_caption(self, snapshot: Snapshot, key: KeyOf) -> Text:
        """Say what is left, now that a change has been dropped."""

    @abstractmethod
    def weigh_changes(self, controller: Controller) -> MakeChangesDialog:
        """Work out what each change does. This one method is called on the worker's thread."""

    @abstractmethod
    def select_worst(self, snapshot: Snapshot) -> None:
        """Select the place that most needs a change, or the next such place if called again."""

    @abstractmethod
    def select_region(self, snapshot: Snapshot) -> None:
        """Select the region or the season that the cursor is in."""

    def heading(self, snapshot: Snapshot, editor: str, stage: str, *, wide: bool) -> list[Text]:
        """Give the parts of the top line that come before the score."""
        return [
            Text(one_line(snapshot.conditions.scenario, 16), "bold"),
            Text(f"{editor}, {stage}"),
        ]

    def opening_note(self, snapshot: Snapshot) -> str:
        """Give a note to show once as the screen opens, or an empty string."""
        return ""

    def before_redraw(self, snapshot: Snapshot, *, running: bool) -> None:  # noqa: B027
        """Give the board whatever it needs besides its picture."""

    def turn_page(self, by: int) -> None:  # noqa: B027
        """Show the next or the previous page, if the board has pages."""

    def close(self) -> None:  # noqa: B027
        """Stop any work that goes on in the background."""
