"""What a comparison of audited sessions holds."""

import msgspec
from msgspec import Struct

from ...audit.result import Interval, Metrics, Result
from ...engine.model.axes import Axes, Table


class Entrant(Struct, frozen=True):
    name: str
    path: str
    who: str
    served_models: list[str]
    seed: int
    budget: int | None
    cell_traffic: bool
    rules: str
    informed: bool
    evaluations: int
    active_seconds: float
    tokens: int
    overruled_selector: bool
    curve: list[tuple[int, float]]
    table: Table
    start: Table
    result: Result


class Pair(Struct, frozen=True):
    """`first` minus `second`."""

    first: str
    second: str
    count: int
    """Of episodes between sessions, and of seeds between groups."""
    differences: Metrics


class Spread(Struct, frozen=True):
    mean: Interval
    """Student's t over sessions. With one session it has no width."""
    median: float
    least: float
    most: float


class Group(Struct, frozen=True):
    """The sessions of one editor."""

    who: str
    sessions: int
    evaluations: float
    misleading: int
    metrics: dict[str, Spread | None]


class Comparison(Struct, frozen=True):
    scenario: str
    axes: Axes
    sessions: list[Entrant]
    pairs: list[Pair]
    groups: list[Group]
    group_pairs: list[Pair]
    rankings: dict[str, list[str]]
    """Per metric, best first: of the groups if any has several sessions, else of the sessions."""
    notes: list[str]

    @property
    def grouped(self) -> bool:
        return len(self.groups) < len(self.sessions)


def as_document(comparison: Comparison) -> dict[str, object]:
    fields = msgspec.structs.asdict(comparison)
    del fields["axes"]
    document: dict[str, object] = msgspec.to_builtins(fields, enc_hook=lambda table: table.tolist())
    return document
