"""The workbench's keys for the list of changes, for keeping cells and for cell traffic."""

from functools import partial

from ....engine.model.axes import rectangle
from ....engine.model.changes import Change, place_words
from ....sessions.effects import Effect
from .changes import ChangesDialog, TrafficDialog
from .working import Job, Working


class Reviewing(Working):
    def action_changes(self) -> None:
        def chosen(answer: tuple[Change, bool] | None) -> None:
            if answer:
                change, dropping = answer
                first, last = zip(*change.edit.spans(self.snapshot.axes), strict=True)
                self.table.select((first[0], first[1], first[2]), (last[0], last[1], last[2]))
                if dropping and self._can_change and not self._draft_in_the_way():
                    work = partial(self._controller.drop, change)
                    done = f"Dropped. Its cells are now kept, and {self.key('keep')} frees them."
                    self._work(work, lambda _: self._say(done), saves="the dropped change")

        def show(effects: list[Effect]) -> None:
            if self.is_active:
                self.app.push_screen(ChangesDialog(self.snapshot, effects), chosen)

        if self._job in (None, Job.RUNNING):
            self._work(self._controller.effects, show, job=Job.WEIGHING)

    def action_keep(self) -> None:
        cells = self.table.selection
        keep = not self.snapshot.rules.kept[rectangle(cells)].all()
        done = f"{'Kept' if keep else 'Free again'}: {place_words(cells, self.snapshot.axes)}."
        work = partial(self._controller.keep, cells, keep)
        self._work(work, lambda _: self._say(done), saves="the cells to keep")

    def action_traffic(self) -> None:
        def switch(on: bool | None) -> None:
            if on:
                self._work(self._controller.show_traffic, saves="switching on cell traffic")

        if self.snapshot.conditions.cell_traffic:
            self.table.toggle_shading()
        elif self._can_change:
            self.app.push_screen(TrafficDialog(), switch)
