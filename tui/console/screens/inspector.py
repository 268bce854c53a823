"""The dialog that shows one region's price mixes and visits in full."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from ....engine.model.axes import inversions, rectangle
from ....engine.model.rectangle_text import spans_text
from ....engine.model.report import LEGEND, advice
from ....engine.text import plural
from ....sessions.report.charts import MixChart
from ...render.plots import draw_mixes
from ...render.words import direction
from ..snapshot import Picture
from .base import Dialog, bindings_for


class Inspector(Dialog[int]):
    """It closes with the number of a region whose cells are to be selected, or with None."""

    PLACE = "inspector"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    heading = "Region"

    def __init__(self, picture: Picture, region: int) -> None:
        super().__init__()
        self._picture, self.number = picture, region

    def help_text(self) -> Sequence[str]:
        return [LEGEND]

    def content(self) -> ComposeResult:
        yield Static(id="region")

    def on_mount(self) -> None:
        steps = (("backward", "Previous"), ("forward", "Next"))
        self.show_keys(*steps, ("region", "Select its cells"), "close")
        self.redraw()

    def redraw(self) -> None:
        picture, axes = self._picture, self._picture.axes
        region, row = axes.regions[self.number], picture.report.rows[self.number]
        where = spans_text(region.spans, axes)
        mixes = {"Yours": row.mix, "The benchmark's": row.benchmark_mix}
        part = f"Its part of the mismatch: {row.part:.3f} of {picture.report.mismatch:.3f}"
        if picture.before:
            part += f" ({picture.before.rows[self.number].part:.3f} before the patch)"
        lines = [
            Text.assemble((region.name, "bold"), "   ", direction(row, True)),
            Text(where, "dim"),
            Text(advice(row, axes)),
            Text(),
            draw_mixes(MixChart("", axes.price_labels, mixes), 74, 5 if axes.levels < 12 else 2),
            Text(),
            Text(f"Your visits: {row.visits:,}, {row.share:.1%} of your selling days"),
            Text(
                f"The benchmark's: {row.benchmark_visits:,}, {row.benchmark_share:.1%} of its own"
            ),
            Text(part),
        ]
        if falling := int(inversions(picture.table)[rectangle(region.spans)].sum()):
            lines.append(Text(f"! In {plural(falling, 'cell')}, price falls as occupancy rises."))
        self.query_one("#region", Static).update(Text("\n").join([*lines, Text()]))

    def _turn(self, by: int) -> None:
        self.number = (self.number + by) % len(self._picture.axes.regions)
        self.redraw()

    def action_forward(self) -> None:
        self._turn(1)

    def action_backward(self) -> None:
        self._turn(-1)

    def action_region(self) -> None:
        self.leave(self.number)
