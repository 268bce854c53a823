"""Step the chosen editor, watch it run, or switch to another."""

from functools import partial

from ....engine.text import one_line
from ....sessions.run.resume import EditorChoice
from ....sessions.run.turns import REASONS, Outcome
from ....sessions.store.archive import Entry
from ..screens.editors import EditorDialog
from .bench import Bench
from .jobs import Job


class EditorRunner:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._controller, self._jobs = bench, bench.controller, bench.jobs
        self._notify = bench.console.notify
        self._choice = bench.controller.first_editor

    @property
    def name(self) -> str:
        name = one_line(self._choice.editor, 24)
        return f"{name} (shuffled)" if self._choice.shuffled else name

    @property
    def fast(self) -> bool:
        return self._controller.fast.is_set()

    def step(self) -> None:
        """Ask the editor for one proposal. If it is running, this only pauses it."""

        def stepped(entry: Entry | None) -> None:
            if not entry and not stop.is_set():
                self._bench.say(f"{self.name} has nothing new to propose.")

        if self._jobs.current is Job.RUNNING:
            self._controller.stop.set()
        elif not self._jobs.current and not self._bench.draft_in_the_way():
            stop = self._jobs.new_stop()
            ask = partial(self._controller.step, self._choice, stop)
            self._jobs.submit(ask, stepped, job=Job.ASKING)

    def run_or_pause(self) -> None:
        def warn(calls: int) -> None:
            self._notify(f"This run makes at most {calls:,} calls to the model.")

        if self._jobs.current:
            self._controller.stop.set()
        elif not self._bench.draft_in_the_way():
            stop, show = self._jobs.new_stop(), self._jobs.post
            watch = partial(self._controller.watch, self._choice, stop, show=show, warn=warn)
            self._jobs.submit(watch, self._say_why_it_ended, job=Job.RUNNING)

    def _say_why_it_ended(self, outcome: Outcome) -> None:
        if outcome.reason != "paused":
            stopped = f"{self.name} stopped: {REASONS[outcome.reason]}."
            next_move = f"Patch on, or press {self._bench.key('audit')} to audit."
            self._bench.say(f"{stopped} {next_move}\n{self._bench.snapshot.usage}")

    def change_speed(self) -> None:
        """Switch a run between full speed and a watchable one, or start one at full speed."""
        if self.fast and self._jobs.current:
            self._controller.fast.clear()
        else:
            self._controller.fast.set()
        if not self._jobs.current:
            self.run_or_pause()

    def choose(self) -> None:
        dialog = EditorDialog(self._choice, self._bench.snapshot.conditions.goal)
        self._bench.app.push_screen(dialog, self._switch_to)

    def _switch_to(self, choice: EditorChoice | None) -> None:
        """Load the editor on the worker's thread, and keep the old one if that fails."""
        if not choice:
            return

        def switched(name: str) -> None:
            self._choice = choice._replace(editor=name)

        find = partial(self._controller.find, choice.editor, self._jobs.new_stop())
        self._jobs.submit(lambda: find().name, switched, job=Job.ASKING)
