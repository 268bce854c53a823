"""What a screen may ask of the console. The console imports its screens, and never the reverse."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from textual.message import Message

from ...engine.errors import RepairError
from ...engine.text import plain
from ..settings import Settings
from .ordered_input import OrderedInputApp
from .worker import Worker
lazy from .seat_controller import SeatController

type Failed = Callable[[RepairError], object]

CHECK = "check"
"""The name that stands in place of an editor's when the start grid is to be audited as it is."""


@dataclass(frozen=True, kw_only=True)
class Form:
    """The start screen's fields, as typed."""

    scenario: str = ""
    start: str = ""
    budget: str = ""
    cell_traffic: bool = False
    editor: str | None = None
    sample: bool = False
    """Whether to use the made-up sample hotel, and open it with a first change proposed."""


@dataclass
class StartSession(Message):
    form: Form
    failed: Failed


@dataclass
class OpenSession(Message):
    path: Path
    failed: Failed


@dataclass
class ReplaySession(Message):
    find: Callable[[], Path]
    """It gives the session's path, and is called on the worker's thread."""


@dataclass
class CompareSessions(Message):
    paths: list[Path]
    failed: Failed


class LeaveSession(Message):
    pass


class NextProblem(Message):  # A dataclass would read the annotation, and so import NumPy.
    def __init__(self, controller: SeatController | None) -> None:
        super().__init__()
        self.controller = controller
        """The controller of the seat's next problem, or None once the last is handed in."""


class LeaveSeat(Message):
    """The seat has handed everything in, or its trial has been closed."""


class Host(OrderedInputApp):
    def __init__(self, settings: Settings, first_editor: str | None) -> None:
        super().__init__()
        self.settings, self.first_editor = settings, first_editor
        self.worker = Worker(self.call_later)
        self.warm = False
        """Whether the kernels are compiled."""

    def later[Value](
        self,
        job: Callable[[], Value],
        done: Callable[[Value], object] = lambda _: None,
        failed: Failed | None = None,
        *,
        saves: str | None = None,
    ) -> None:
        """Do `job` on the worker's thread, then call `done` or `failed` on this one."""

        def sort_out(error: BaseException) -> None:
            if not isinstance(error, RepairError):
                raise RuntimeError("the console's worker failed") from error
            (failed or self.complain)(error)

        self.worker.submit(job, done, sort_out, saves=saves)

    def complain(self, error: RepairError) -> None:
        self.notify(plain(str(error)), severity="error", markup=False, timeout=8)
