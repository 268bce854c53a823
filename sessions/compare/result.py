"""What a comparison of audited sessions holds."""

from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from ...audit.metrics import METRICS
from ...audit.result import Interval, Metrics, Result, is_misleading
from ...engine.model.axes import Axes, Table
from ...engine.text import listed, plural
from ..store.events import Header

type Status = Literal["", "failed", "token cap", "unfinished", "unplayed", "no evaluation"]
"""How a session ended, if not in the usual way.

A seat's problem is "unplayed" if the seat neither tried a patch nor handed it in, and "no
evaluation" if the seat handed it in untouched.
"""

QUALITY_EPISODES = 1_000
USUAL_PRIMARY = ("composition", "gap")
"""The metrics that are tested when a plan names none."""
SIGNIFICANCE = 0.05


class AuditedSession(Struct, frozen=True):
    name: str
    path: str
    who: str
    """The name of the group that the session belongs to."""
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
    arm: str
    """The name of the trial's arm, or an empty string outside a trial."""
    seat: str
    conditions: dict[str, str]
    status: Status
    header: Header
    identity: str
    """A fingerprint that a session shares with its copies."""
    locked_at: float
    audited_at: float
    edits_per_patch: float | None
    """The mean number of rectangles in an evaluated patch, or None if there was no such patch."""
    starved_editor: str
    """The name of a search whose budget was too small for it, or an empty string."""
    refused_settings: list[str]
    """The settings that a model's server refused, so that they were not sent."""
    copy_of: str = ""
    """The name of the session that this one is a copy of. A copy is listed but not counted."""
    left_out: bool = False
    """Whether it is listed but not counted, because its seat never played it."""

    def row(self) -> dict[str, object]:
        """Give the session as a flat record. Each metric comes with the ends of its interval."""
        result, place = self.result, self.header.study
        row: dict[str, object] = {
            "name": self.name,
            "who": self.who,
            "budget": self.budget,
            "cell_traffic": self.cell_traffic,
            "evaluations": self.evaluations,
            "active_seconds": self.active_seconds,
            "tokens": self.tokens,
            "seed": self.seed,
            "verdict": result.verdict,
            "misleading_alignment": is_misleading(result),
        }
        for key in METRICS:
            interval = result.metrics[key]
            ends = astuple(interval) if interval else (None, None, None)
            row |= dict(zip((key, f"{key}_low", f"{key}_high"), ends, strict=True))
        reference = result.reference and result.reference["composition"]
        return row | {
            "likeness": result.likeness,
            "start_verdict": result.start_verdict,
            "arm": place and place.arm,
            "seat": place and place.seat,
            "problem": place and place.problem,
            "status": self.status,
            "edits_per_patch": self.edits_per_patch,
            "reference_composition": reference.value if reference else None,
        }


class Pair(Struct, frozen=True):
    """The metrics of `first` minus those of `second`, which are two groups or two sessions."""

    first: str
    second: str
    count: int
    """The number of problems that two groups share, or of episodes that two sessions share."""
    differences: Metrics
    """Every metric's difference, each with its own 95% interval."""
    adjusted: Metrics = {}
    """For groups, the primary metrics' Bonferroni intervals, which hold together over all pairs."""
    p_values: dict[str, float] = {}
    """For groups, the primary metrics' p-values, with Holm's correction over all pairs."""


class Spread(Struct, frozen=True):
    """One metric of one group. The median and the extremes are over problems."""

    mean: Interval
    """The interval has no width if it cannot be estimated, as with only one problem."""
    median: float
    least: float
    most: float


class Point(Struct, frozen=True):
    """What a group's best table was worth after some evaluations, as a mean over problems."""

    evaluations: int
    gap: float
    composition: float


class Group(Struct, frozen=True):
    """The sessions of one arm, or of one editor under one set of conditions.

    `evaluations`, `active_seconds` and `tokens` are medians over the sessions.
    """

    who: str
    sessions: int
    evaluations: float
    misleading: int
    metrics: dict[str, Spread | None]
    problems: int
    failed: int
    active_seconds: float
    tokens: float
    seats: list[str]
    """The seats that count. An editor's group has none."""
    edits_per_patch: float | None
    quality: list[Point] = []


class Comparison(Struct, frozen=True):
    scenario: str
    axes: Axes
    sessions: list[AuditedSession]
    pairs: list[Pair]
    groups: list[Group]
    group_pairs: list[Pair]
    rankings: dict[str, list[str]]
    """For each metric, the names in the order of `ranks`."""
    ranks: dict[str, dict[str, int]]
    """For each metric, the rank of each mean, where 1 is the best and equal means share a rank.

    Groups are ranked if `grouped` is true, and sessions otherwise. A rank tests nothing.
    """
    notes: list[str]
    primary: list[str]
    """The metrics whose differences are tested. The others are only described."""
    reference: dict[str, Spread | None]
    """The label reference's metrics, which show how close a table on these bands can come."""
    baseline: str = ""

    @property
    def counted(self) -> list[AuditedSession]:
        return [s for s in self.sessions if not s.copy_of and not s.left_out]

    @property
    def grouped(self) -> bool:
        """Whether results go under the names of groups, and not of single sessions."""
        return any(g.sessions > 1 for g in self.groups) or all(s.arm for s in self.sessions)

    @property
    def of_single_tables(self) -> bool:
        """Whether each group is one session, so that only their tables can be told apart."""
        return all(group.sessions == 1 for group in self.groups)

    def rows(self) -> list[dict[str, object]]:
        """Give a flat record for each counted session, as `pandas.DataFrame` takes them."""
        return [audited.row() for audited in self.counted]

    def __repr__(self) -> str:
        names = listed([group.who for group in self.groups], 6)
        return f"<Comparison of {plural(len(self.counted), 'session')} on {self.scenario}: {names}>"


def as_document(comparison: Comparison) -> dict[str, object]:
    """Give the comparison as the plain data that `--json` prints."""
    fields = msgspec.structs.asdict(comparison)
    del fields["axes"]
    inner = ("header", "identity")
    fields["sessions"] = [
        {key: value for key, value in msgspec.structs.asdict(audited).items() if key not in inner}
        for audited in comparison.sessions
    ]
    document: dict[str, object] = msgspec.to_builtins(fields, enc_hook=lambda table: table.tolist())
    return document
