"""What a scenario file that `fit` wrote brings with it: its rate grid, and its reservations."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ..errors import BadInput
from ..model.axes import Table
from ..model.grid import Grid
from ..model.reservations import Reservations
from ..model.scenario import Hotel, Market, Scenario
from ..text import one_line, read_bytes, read_text
from ..validation import parse_toml
from .grids.reader import read_grid
from .grids.season_check import check_season_dates
from .names import BUILT_IN
from .saved_reservations import ReservationKeys, load_reservations


@dataclass(frozen=True)
class FittedHotel:
    keys: ReservationKeys
    folder: Path
    hotel: Hotel
    markets: Sequence[Market]

    @property
    def _remembered_grid(self) -> Path:
        return self.folder / one_line(self.keys.grid, 4096)

    def _is_another(self, grid: Path) -> bool:
        return read_bytes(grid) != read_bytes(self._remembered_grid)

    def start_grid(self, given: Path | None) -> Path:
        """The grid that was asked for, if its seasons fit, or else the one that is remembered."""
        if given and self._is_another(given):
            keys = self.keys
            nights = range(keys.first_night.toordinal(), keys.last_night.toordinal() + 1)
            check_season_dates(given, self.hotel, self.markets, nights, chosen=keys.seasons_chosen)
        return given or self._remembered_grid

    def reservations(self, scenario: Scenario, start: Table, given: Path | None) -> Reservations:
        """Guests met the grid that the user gave `fit`. If there was none, they met `start`."""
        found, axes = load_reservations(self.keys, self.folder, self.markets), scenario.axes()
        if self.keys.own_grid and given and self._is_another(given):
            old = read_grid(
                self._remembered_grid, scenario.hotel, axes.markets, may_add_day_0=False
            )
            if (old.grid.by_state(axes) != Grid.of(start, axes).by_state(axes)).any():
                return replace(found, in_force=old.grid)
        return found


def _sections_of(source: str | Path) -> dict[str, object]:
    """A first look at a scenario's file. Loading it will say if something is wrong with it."""
    try:
        return {} if source in BUILT_IN else parse_toml(read_text(Path(source)))
    except BadInput:
        return {}


def remembers_grid(source: str | Path) -> bool:
    """Whether a scenario is a fitted hotel with reservations, which brings its own start grid."""
    return "reservations" in _sections_of(source)


def predates_reservations(source: str | Path) -> bool:
    """Whether an earlier release's `fit` wrote a scenario. It left this grid beside it."""
    return not remembers_grid(source) and (Path(source).parent / "history.csv").is_file()


def aims_at_revenue(source: str | Path) -> bool:
    """Whether a scenario has reservations, and no approved grid to repair toward."""
    raw = _sections_of(source)
    benchmark = raw.get("benchmark")
    return "reservations" in raw and not (isinstance(benchmark, dict) and "file" in benchmark)
