"""A study's plan: its problems and its arms, from a TOML file or from the command's flags."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from ...editors.base import USUAL_SETTINGS, EditorSpec
from ...editors.llm.settings import LlmSettings, checked_settings, layered
from ...editors.registry import find_editor
from ...engine import limits
from ...engine.errors import BadInput, suggest
from ...engine.files.names import BUILT_IN
from ...engine.text import fold, one_line, quoted, read_text
from ...engine.validation import convert, parse_toml
from ..setup import Setup, seed_for
from ..store.events import FINALISTS, Budget
from ..store.paths import typed_path

CONSTANT = "constant"
EDITORS = ("projection", "tree", "random", "guided", "surface", "mend")
PLACEBOS = ("tree", "llm")
"""With flags, these also run with shuffled reports."""
PROBLEMS, BUDGET = 10, 20

Count = Annotated[int, Meta(ge=1, le=limits.CELLS)]
Name = Annotated[str, Meta(min_length=1, max_length=60)]


class _Regions(Struct, forbid_unknown_fields=True):
    time: Count | None = None
    occupancy: Count | None = None
    market: Count | None = None


class _Conditions(Struct, forbid_unknown_fields=True):
    """The plan sets these for all, and an arm may depart from them."""

    budget: Budget | None = None
    restarts: Annotated[int, Meta(ge=1, le=limits.RESTARTS)] | None = None
    finalists: Annotated[int, Meta(ge=1, le=limits.FINALISTS)] | None = None
    cell_traffic: bool | None = None
    regions: _Regions | tuple[Count, Count, Count] | None = None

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


@dataclass(frozen=True, kw_only=True)
class Arm:
    name: str
    file: str
    """The stem of its sessions' files, and its key in the manifest."""
    spec: EditorSpec | None = None
    llm: LlmSettings | None = None
    seats: tuple[str, ...] = ()
    shuffled: bool = False
    budget: int | None
    finalists: int = FINALISTS
    cell_traffic: bool = False
    regions: tuple[tuple[str, int], ...] = ()
    """Where they depart from the plan's."""

    def fresh_spec(self) -> EditorSpec:
        """A model's spec holds its connection, so each session needs its own."""
        assert self.spec
        return find_editor("llm", self.llm) if self.llm else self.spec

    @property
    def terms(self) -> dict[str, Any]:
        """All that could change its results."""
        terms: dict[str, Any] = {
            "name": self.name,
            "editor": self.spec and self.spec.name,
            "shuffled": self.shuffled,
            "budget": self.budget,
            "restarts": self.spec and self.spec.restarts,
            "finalists": self.finalists,
            "cell_traffic": self.cell_traffic,
            "regions": dict(self.regions),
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
    """None for fresh ones."""
    regions: tuple[tuple[str, int], ...] = ()
    baseline: str = ""
    from_flags: bool = False
    """Such a plan names its problems by their seeds, and may be a part of its folder's study."""


def slug(name: str) -> str:
    """For files and URLs. It is ASCII, as systems differ in how they store other letters."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()[:200]
    mark = "" if name.isascii() else "-" + hashlib.sha256(name.encode()).hexdigest()[:6]
    return re.sub(r"[^\w.]+", "-", letters + mark).lstrip(".-")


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
    """The paper's experiment, in which each editor has its own budget and restarts."""
    chosen = _seeds(seeds)
    names = [editors] if isinstance(editors, str) else editors
    specs = {(s := find_editor(name, llm)).name: s for name in names if name != CONSTANT}.values()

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
    """`llm` fills in what a model's arm leaves out. Paths are relative to the file."""
    text = read_text(path)
    try:
        return _plan(convert(parse_toml(text), _WrittenPlan), path.parent, checked_settings(llm))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def _plan(plan: _WrittenPlan, folder: Path, llm: LlmSettings) -> Plan:
    if not plan.arms:
        raise BadInput("it has no [[arms]].")
    limits.check_range("the number of arms", len(plan.arms), 1, limits.ARMS)
    arms = []
    for number, written in enumerate(plan.arms, 1):
        try:
            arms.append(_arm(written, plan, folder, llm))
        except BadInput as error:
            raise BadInput(f"arm {number}: {error}") from None
    seats = [seat for arm in arms for seat in arm.seats]
    for kind, names in (("arms", [arm.name for arm in arms]), ("seats", seats)):
        seen: dict[str, str] = {}
        for name in names:
            if not (key := slug(fold(name))) or name != one_line(name):
                raise BadInput(f"the name {quoted(name)} needs a letter, and plain spaces only.")
            if key in seen:
                raise BadInput(f"two {kind} have the same name: {seen[key]} and {name}.")
            seen[key] = name
    problems = plan.problems or len(plan.seeds or ()) or PROBLEMS
    if plan.seeds and plan.seed is not None:
        raise BadInput("give seeds, or seed for the first of them, and not both.")
    given = plan.seeds if plan.seed is None else range(plan.seed, plan.seed + problems)
    seeds = _seeds(given) if given else None
    if seeds and len(seeds) != problems:
        raise BadInput(f"it needs {problems} different seeds, and has {len(seeds)}.")
    sessions = problems * (len(seats) + sum(not arm.seats for arm in arms))
    limits.check_range("the number of sessions", sessions, 1, limits.STUDY_SESSIONS)
    by_name = {fold(arm.name): arm.name for arm in arms}
    if plan.baseline and fold(plan.baseline) not in by_name:
        hint = suggest(plan.baseline, by_name.values())
        raise BadInput(f"the baseline {quoted(plan.baseline)} is no arm. {hint}")
    built_in, file = fold(plan.scenario) in BUILT_IN, folder / typed_path(plan.scenario)
    if not built_in and not os.path.isfile(file):  # noqa: PTH113 (never raises)
        hint = suggest(plan.scenario, BUILT_IN)
        raise BadInput(f"the scenario {quoted(plan.scenario)} is no file beside it. {hint}")
    setup = Setup(
        fold(plan.scenario) if built_in else file,
        start=folder / typed_path(plan.start) if plan.start else None,
        max_changes=plan.max_changes,
        max_shift=plan.max_shift,
        keep=plan.keep,
    )
    return Plan(
        setup=setup,
        arms=tuple(arms),
        problems=problems,
        seeds=seeds,
        regions=tuple(plan.region_counts.items()),
        baseline=by_name.get(fold(plan.baseline), ""),
    )


def _arm(raw: dict[str, Any], plan: _WrittenPlan, folder: Path, usual: LlmSettings) -> Arm:
    own, of_llm = _WrittenArm.__struct_fields__, LlmSettings.__struct_fields__
    if unknown := [key for key in raw if key not in own + of_llm]:
        raise BadInput(
            f"unknown key {one_line(unknown[0], 60)}. {suggest(unknown[0], own + of_llm)}"
        )
    arm = convert({key: value for key, value in raw.items() if key in own}, _WrittenArm)
    asked = {key: value for key, value in raw.items() if key not in own}
    editor = arm.editor if ":" in arm.editor else arm.editor.lower()
    if bool(editor) == bool(arm.seats):
        raise BadInput("give it either an editor or seats.")
    if asked and editor != "llm":
        raise BadInput(f"{next(iter(asked))} is a setting of the llm editor only.")
    if arm.seats and (arm.restarts or 1) > 1:
        raise BadInput("a seat has no restarts.")
    name, restarts = arm.name or editor or "seats", arm.restarts or plan.restarts or 1
    spec = llm = None
    if editor == "llm":
        if prompt := convert(asked, LlmSettings).prompt:
            asked["prompt"] = str(folder / typed_path(prompt))
        llm = convert(layered(asdict(usual), asked | {"restarts": restarts}), LlmSettings)
    if editor and editor != CONSTANT:
        spec = replace(find_editor(editor, llm), restarts=restarts)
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
    )
