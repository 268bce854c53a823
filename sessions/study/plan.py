"""A trial's plan: its problems and its arms, from a TOML file or from the command's flags."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from ...audit.metrics import METRICS
from ...editors.base import USUAL_SETTINGS, EditorSpec
from ...editors.llm.settings import LlmSettings, checked_settings, layered
from ...editors.names import goal_of_editor
from ...editors.registry import find_editor
from ...engine import limits
from ...engine.errors import BadInput, suggest
from ...engine.files.names import BUILT_IN
from ...engine.text import fold, is_missing, one_line, plain, quoted, read_text
from ...engine.validation import convert, parse_toml
from ..setup import Setup, seed_for
from ..store.events import FINALISTS, Budget, Minutes
from ..store.paths import typed_path

CONSTANT = "constant"
EDITORS = ("projection", "tree", "random", "guided", "surface", "mend")
PLACEBOS = ("tree", "llm")
"""In a trial made from flags, these editors also run with shuffled reports."""
WHOLE_TABLE_EDITORS = ("projection", "surface", "mend")
"""These propose whole tables. Cut down to `max_edits`, they would be unfairly weak baselines."""
PROBLEMS, BUDGET = 10, 20

type Count = Annotated[int, Meta(ge=1, le=limits.CELLS)]
type Name = Annotated[str, Meta(min_length=1, max_length=60)]
type Message = Annotated[str, Meta(max_length=20_000)]


class _Regions(Struct, forbid_unknown_fields=True):
    time: Count | None = None
    occupancy: Count | None = None
    market: Count | None = None


class _Conditions(Struct, forbid_unknown_fields=True):
    """The keys that a plan sets for all its arms, and that an arm may set again for itself."""

    budget: Budget | None = None
    restarts: Annotated[int, Meta(ge=1, le=limits.RESTARTS)] | None = None
    finalists: Annotated[int, Meta(ge=1, le=limits.FINALISTS)] | None = None
    cell_traffic: bool | None = None
    regions: _Regions | tuple[Count, Count, Count] | None = None
    max_edits: Count | None = None
    minutes: Minutes | None = None

    @property
    def region_counts(self) -> dict[str, int]:
        given = self.regions
        counts = _Regions(*given) if isinstance(given, tuple) else given or _Regions()
        return {axis: count for axis, count in asdict(counts).items() if count}


class _WrittenArm(_Conditions):
    name: Name | None = None
    editor: str = ""
    seats: tuple[Name, ...] | Annotated[int, Meta(ge=1, le=limits.STUDY_SESSIONS)] = ()
    shuffled: bool = False


class _WrittenPlan(_Conditions):
    arms: tuple[dict[str, Any], ...] = ()
    scenario: str = "blind"
    problems: Annotated[int, Meta(ge=1, le=limits.PROBLEMS)] | None = None
    seeds: Annotated[tuple[int, ...], Meta(min_length=1, max_length=limits.PROBLEMS)] | None = None
    seed: int | None = None
    start: str | None = None
    max_changes: int | None = None
    max_shift: int | None = None
    keep: str | tuple[str, ...] = ()
    baseline: str = ""
    primary: str | Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    briefing: Message = ""
    debrief: Message = ""


@dataclass(frozen=True, kw_only=True)
class Arm:
    """One condition of a trial: an editor or a group of seats, and the terms it plays under."""

    name: str
    file: str
    """The name of this player's session files, without `.jsonl`, and its key in the manifest."""
    spec: EditorSpec | None = None
    llm: LlmSettings | None = None
    seats: tuple[str, ...] = ()
    shuffled: bool = False
    budget: int | None
    finalists: int = FINALISTS
    cell_traffic: bool = False
    regions: tuple[tuple[str, int], ...] = ()
    """The number of regions along each axis on which the arm departs from the plan."""
    max_edits: int | None = None
    minutes: float | None = None

    def fresh_spec(self) -> EditorSpec:
        """Return a spec for one session. A model's spec holds a connection, so it is new."""
        assert self.spec
        return find_editor("llm", self.llm) if self.llm else self.spec

    @property
    def terms(self) -> dict[str, Any]:
        """Every setting that could change the arm's results, as the manifest records it."""
        terms: dict[str, Any] = {
            "name": self.name,
            "editor": self.spec and self.spec.name,
            "shuffled": self.shuffled,
            "budget": self.budget,
            "restarts": self.spec and self.spec.restarts,
            "finalists": self.finalists,
            "cell_traffic": self.cell_traffic,
            "regions": dict(self.regions),
            "max_edits": self.max_edits,
            "minutes": self.minutes,
        }
        if service := self.spec and self.spec.service:
            settings = asdict(service.settings.over(USUAL_SETTINGS))
            return {"model": service.model, "base_url": service.endpoint} | terms | settings
        return terms


@dataclass(frozen=True, kw_only=True)
class Plan:
    setup: Setup
    arms: tuple[Arm, ...]
    problems: int
    seeds: tuple[int, ...] | None
    """None when each problem gets a fresh, secret seed."""
    regions: tuple[tuple[str, int], ...] = ()
    baseline: str = ""
    primary: tuple[str, ...] = ()
    """The keys of the metrics that are tested. When it is empty, the default ones are."""
    briefing: str = ""
    debrief: str = ""
    from_flags: bool = False
    """A plan from flags names its problems by seed, and may cover only part of its folder."""


def slug(name: str) -> str:
    """Make a name fit for a file or a URL. It is ASCII, as systems store other letters unalike."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()[:200]
    mark = "" if name.isascii() else "-" + hashlib.sha256(name.encode()).hexdigest()[:6]
    return re.sub(r"[^\w.]+", "-", letters + mark).lstrip(".-")


def _find(editor: str, llm: LlmSettings | None) -> EditorSpec:
    spec = find_editor(editor, llm)
    if goal_of_editor(spec.name) == "revenue":
        raise BadInput(f"{spec.name} needs to see revenue, and a trial shows none to any editor.")
    return spec


def _seeds(given: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(given, Iterable):
        raise BadInput("seeds must be the seeds themselves, such as range(5).")
    seeds = tuple(dict.fromkeys(map(seed_for, islice(given, limits.PROBLEMS + 1))))
    limits.check_range("--seeds", len(seeds), 1, limits.PROBLEMS)
    return seeds


def plan_from_flags(
    scenario: str | Path | None,
    seeds: Iterable[int],
    editors: Sequence[str],
    budget: int | None,
    llm: LlmSettings | None,
) -> Plan:
    """Plan the paper's experiment, in which each editor has its own budget and restarts."""
    chosen = _seeds(seeds)
    names = [editors] if isinstance(editors, str) else editors
    specs = {(s := _find(name, llm)).name: s for name in names if name != CONSTANT}.values()

    def arm(spec: EditorSpec, shuffled: bool) -> Arm:
        notes = [one_line(spec.service.model, 60)] if spec.service else []
        notes += ["shuffled"] if shuffled else []
        return Arm(
            name=f"{spec.name} ({', '.join(notes)})" if notes else spec.name,
            file=slug(spec.name) + ("-shuffled" if shuffled else ""),
            spec=spec,
            llm=checked_settings(llm) if spec.service else None,
            shuffled=shuffled,
            budget=spec.budget if budget is None else budget,
        )

    arms = [Arm(name="start table", file=CONSTANT, budget=budget)]
    arms += [arm(spec, False) for spec in specs]
    arms += [arm(spec, True) for spec in specs if spec.name in PLACEBOS]
    setup = Setup(scenario, budget=budget)
    return Plan(setup=setup, arms=tuple(arms), problems=len(chosen), seeds=chosen, from_flags=True)


def read_plan(path: Path, llm: LlmSettings | None) -> Plan:
    """Read a plan. `llm` fills in what a model's arm leaves out. Paths are relative to the file."""
    text = read_text(path)
    try:
        return _plan(convert(parse_toml(text), _WrittenPlan), path.parent, checked_settings(llm))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def _plan(plan: _WrittenPlan, folder: Path, llm: LlmSettings) -> Plan:
    arms = _arms(plan, folder, llm)
    problems = plan.problems or len(plan.seeds or ()) or PROBLEMS
    seeds = _given_seeds(plan, problems)
    sessions = problems * sum(len(arm.seats) or 1 for arm in arms)
    limits.check_range("the number of sessions", sessions, 1, limits.STUDY_SESSIONS)
    return Plan(
        arms=arms,
        problems=problems,
        seeds=seeds,
        regions=tuple(plan.region_counts.items()),
        baseline=_baseline(plan.baseline, arms),
        setup=_setup(plan, folder),
        primary=_primary(plan.primary),
        briefing=plain(plan.briefing),
        debrief=plain(plan.debrief),
    )


def _arms(plan: _WrittenPlan, folder: Path, llm: LlmSettings) -> tuple[Arm, ...]:
    if not plan.arms:
        raise BadInput("it has no [[arms]].")
    limits.check_range("the number of arms", len(plan.arms), 1, limits.ARMS)
    arms = []
    for number, written in enumerate(plan.arms, 1):
        try:
            arms.append(_arm(written, plan, folder, llm))
        except BadInput as error:
            raise BadInput(f"arm {number}: {error}") from None
    _check_names("arms", [arm.name for arm in arms])
    _check_names("seats", [*arm.seats for arm in arms])
    return tuple(arms)


def _check_names(kind: str, names: Iterable[str]) -> None:
    """Refuse names that would not each get a file of their own."""
    seen: dict[str, str] = {}
    for name in names:
        if not (key := slug(fold(name))) or name != one_line(name):
            raise BadInput(f"the name {quoted(name)} needs a letter, and plain spaces only.")
        if key in seen:
            raise BadInput(f"two {kind} have the same name: {seen[key]} and {name}.")
        seen[key] = name


def _given_seeds(plan: _WrittenPlan, problems: int) -> tuple[int, ...] | None:
    if plan.seeds and plan.seed is not None:
        raise BadInput("give seeds, or seed for the first of them, and not both.")
    given = plan.seeds if plan.seed is None else range(plan.seed, plan.seed + problems)
    seeds = _seeds(given) if given else None
    if seeds and len(seeds) != problems:
        raise BadInput(f"it needs {problems} different seeds, and has {len(seeds)}.")
    return seeds


def _baseline(written: str, arms: Iterable[Arm]) -> str:
    by_name = {fold(arm.name): arm.name for arm in arms}
    if written and fold(written) not in by_name:
        hint = suggest(written, by_name.values())
        raise BadInput(f"the baseline {quoted(written)} is no arm. {hint}")
    return by_name.get(fold(written), "")


def _primary(written: str | tuple[str, ...] | None) -> tuple[str, ...]:
    """Return the keys of the named metrics. A metric may be named by its key or by its title."""
    keys = {fold(metric.title): key for key, metric in METRICS.items()} | {"revenue gap": "gap"}
    keys |= {key.replace("_", " "): key for key in METRICS}
    found = []
    for name in written.split(",") if isinstance(written, str) else written or ():
        if not (key := keys.get(re.sub("[_-]", " ", fold(name)))):
            raise BadInput(f"primary: {quoted(name)} is no metric. {suggest(name, METRICS)}")
        if key == "benchmark_revpar":
            raise BadInput("primary: the benchmark's RevPAR is the same in every arm.")
        found.append(key)
    return tuple(dict.fromkeys(found))


def _setup(plan: _WrittenPlan, folder: Path) -> Setup:
    built_in, file = fold(plan.scenario) in BUILT_IN, folder / typed_path(plan.scenario)
    if not built_in and (is_missing(file) or not file.is_file()):
        hint = suggest(plan.scenario, BUILT_IN)
        raise BadInput(f"the scenario {quoted(plan.scenario)} is no file beside it. {hint}")
    return Setup(
        fold(plan.scenario) if built_in else file,
        start=folder / typed_path(plan.start) if plan.start else None,
        max_changes=plan.max_changes,
        max_shift=plan.max_shift,
        keep=plan.keep,
    )


def _check_arm(arm: _WrittenArm, editor: str, llm_settings: dict[str, Any]) -> None:
    """Refuse a key that would have no effect on this kind of arm."""
    if bool(editor) == bool(arm.seats):
        raise BadInput("give it either an editor or seats.")
    if llm_settings and editor != "llm":
        raise BadInput(f"{next(iter(llm_settings))} is a setting of the llm editor only.")
    if arm.seats and (arm.restarts or 1) > 1:
        raise BadInput("a seat has no restarts.")
    if arm.minutes and not arm.seats:
        raise BadInput("minutes limits only seats. An editor is limited by its budget.")
    if arm.max_edits and editor in WHOLE_TABLE_EDITORS:
        raise BadInput(f"{editor} proposes whole tables, so it cannot keep to max_edits.")


def _arm(raw: dict[str, Any], plan: _WrittenPlan, folder: Path, usual: LlmSettings) -> Arm:
    own, of_llm = _WrittenArm.__struct_fields__, LlmSettings.__struct_fields__
    if unknown := [key for key in raw if key not in own + of_llm]:
        raise BadInput(
            f"unknown key {one_line(unknown[0], 60)}. {suggest(unknown[0], own + of_llm)}"
        )
    arm = convert({key: value for key, value in raw.items() if key in own}, _WrittenArm)
    asked = {key: value for key, value in raw.items() if key not in own}
    editor = arm.editor if ":" in arm.editor else arm.editor.lower()
    _check_arm(arm, editor, asked)
    name, restarts = arm.name or editor or "seats", arm.restarts or plan.restarts or 1
    spec = llm = None
    if editor == "llm":
        if prompt := convert(asked, LlmSettings).prompt:
            asked["prompt"] = str(folder / typed_path(prompt))
        llm = convert(layered(asdict(usual), asked | {"restarts": restarts}), LlmSettings)
    if editor and editor != CONSTANT:
        spec = replace(_find(editor, llm), restarts=restarts)
    seats = arm.seats
    return Arm(
        name=name,
        file=slug(fold(name)),
        spec=spec,
        llm=llm,
        seats=tuple(f"{name[:50]} {n + 1}" for n in range(seats))
        if isinstance(seats, int)
        else seats,
        shuffled=arm.shuffled,
        budget=arm.budget or plan.budget or BUDGET,
        finalists=arm.finalists or plan.finalists or FINALISTS,
        cell_traffic=bool(plan.cell_traffic if arm.cell_traffic is None else arm.cell_traffic),
        regions=tuple(arm.region_counts.items()),
        max_edits=None if editor in WHOLE_TABLE_EDITORS else arm.max_edits or plan.max_edits,
        minutes=(arm.minutes or plan.minutes) if arm.seats else None,
    )
