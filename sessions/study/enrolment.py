"""Fit a plan to a folder: list its sessions, and refuse what would mix two trials."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from ...engine.errors import BadInput, NotAllowed
from ...engine.files.scenarios import Problem
from ...engine.model.scenario import check_scenario
from ...engine.text import one_line
from ..compare.conditions import problem_terms
from ..run.turns import check_budget, check_shuffling
from ..session import Session
from ..setup import header_for, make_header, seed_for
from ..store.events import Header, Place
from ..store.reading import read_header
from ..store.study_folder import MANIFEST, Folder, Listing, Manifest
from .orders import extended_orders
from .plan import Arm, Plan, slug

EXTENDED = "Problems were added after the study's first results were known."
_WORDS = {"budget": "scenario or budget", "template": "prompt"}
_CURE = "Repeat its flags or plan to resume it, or choose another --out."


class Task(NamedTuple):
    """One session of a trial: its place in the folder, its first line, and its arm."""

    listing: Listing
    header: Header
    arm: Arm


def enrol(plan: Plan, folder: Folder) -> list[Task]:
    """List the plan's sessions in the folder's manifest, and return them.

    Nothing is written unless every one of them may join what the folder already holds.
    """
    known = (folder.path / MANIFEST).exists()
    seeds = _seeds(plan, folder, known)
    tasks = [*_tasks(plan, n, seed) for n, seed in enumerate(seeds, 1)]
    terms = {"flags": plan.from_flags, **problem_terms(tasks[0].header)}
    manifest = folder.manifest if known else _adopted(folder, terms)
    _check_same_trial(plan, folder, manifest, terms, tasks)
    stale = []
    for file, arm in {task.arm.file: task.arm for task in tasks}.items():
        if file in manifest.arms:
            stale += _to_redo(folder, manifest, arm, manifest.arms[file])
        else:
            _check_adopted(folder, manifest, arm)
    present = {entry.path for entry in manifest.sessions}
    new = [task.listing for task in tasks if task.listing.path not in present]
    _check_in_time(folder, manifest, new)
    extended = bool(new and not plan.from_flags and folder.reached("audited"))
    if not plan.from_flags and (kept := folder.secrets()).seeds != list(seeds):
        folder.keep_secret(structs.replace(kept, seeds=list(seeds)))
    for path in stale:
        path.unlink()
    folder.save(_with_plan(manifest, plan, tasks, extended=extended))
    return tasks


def _with_plan(manifest: Manifest, plan: Plan, tasks: list[Task], *, extended: bool) -> Manifest:
    """Return the manifest with the plan's arms, sessions and texts in it."""
    listings = [*manifest.sessions, *(task.listing for task in tasks)]
    sessions = list({entry.path: entry for entry in listings}.values())
    return structs.replace(
        manifest,
        arms=manifest.arms | {task.arm.file: task.arm.terms for task in tasks},
        sessions=sessions,
        baseline=plan.baseline,
        notes=list(dict.fromkeys([*manifest.notes, EXTENDED])) if extended else manifest.notes,
        primary=list(plan.primary),
        briefing=plan.briefing,
        debrief=plan.debrief,
        orders=None if manifest.orders is None else extended_orders(manifest.orders, sessions),
    )


def _check_same_trial(
    plan: Plan, folder: Folder, manifest: Manifest, terms: dict[str, Any], tasks: list[Task]
) -> None:
    """Refuse a plan with other problems, with fewer sessions, or with metrics chosen too late."""
    if key := _differing(manifest.terms, terms):
        other = "other flags or plan" if key == "flags" else f"another scenario or budget ({key})"
        raise BadInput(f"{folder.path} holds a trial with {other}. {_CURE}")
    planned = {task.listing.path for task in tasks}
    gone = [entry.path for entry in manifest.sessions if entry.path not in planned]
    if gone and not plan.from_flags:
        raise NotAllowed(f"the plan leaves out {gone[0]}, and a trial drops nothing. {_CURE}")
    if set(plan.primary) != set(manifest.primary) and (folder.closed or folder.reached("audited")):
        raise NotAllowed(
            f"{folder.path} has been audited, so its primary metrics cannot change. {_CURE}"
        )


def _seeds(plan: Plan, folder: Folder, known: bool) -> tuple[int, ...]:
    """Return the problems' seeds: the plan's own, or the folder's with fresh ones after them."""
    if plan.from_flags:
        assert plan.seeds
        return plan.seeds
    kept = tuple(folder.secrets().seeds)
    if known and not kept and not folder.manifest.terms.get("flags"):
        raise BadInput(f"{folder.path} has lost the secrets.json with its seeds. {_CURE}")
    fresh = (seed_for(None) for _ in range(plan.problems - len(kept)))
    seeds = plan.seeds or (*kept, *fresh)[: plan.problems]
    if seeds[: len(kept)] != kept[: len(seeds)]:
        raise BadInput(f"{folder.path} holds a trial with other seeds. {_CURE}")
    return seeds


def _seen_as(header: Header, regions: Mapping[str, int], cell_traffic: bool) -> Header:
    """Return the same problem with other regions or cell traffic, and its start scored anew."""
    scenario = header.scenario
    scenario = structs.replace(scenario, regions=structs.replace(scenario.regions, **regions))
    if scenario == header.scenario and cell_traffic == header.cell_traffic:
        return header
    check_scenario(scenario)
    start = scenario.axes().table(bytes(n for t in header.start for o in t for n in o))
    seen = header_for(Problem(scenario, start, header.layout), header.seed, None, cell_traffic)
    fields = ("scenario", "cell_traffic", "benchmark_counts", "evaluation")
    return structs.replace(header, **{field: getattr(seen, field) for field in fields})


def _problem_header(plan: Plan, seed: int) -> Header:
    """Make the first line that a problem's sessions share.

    A trial always measures likeness. It needs neither a fitted hotel's reservations nor the start
    grid's workbook, which are large and private, so they are not copied into every session.
    """
    header = make_header(replace(plan.setup, seed=seed, goal="likeness"))
    layout = header.layout and structs.replace(header.layout, workbook=None)
    return structs.replace(header, layout=layout, reservations=None)


def _tasks(plan: Plan, number: int, seed: int) -> list[Task]:
    """Return one problem's sessions: one for each editor's arm, and one for each seat."""
    base = _seen_as(_problem_header(plan, seed), dict(plan.regions), False)
    problem = f"seed-{seed}" if plan.from_flags else f"problem-{number}"
    tasks = []
    for arm in plan.arms:
        if plan.from_flags and arm.shuffled and len(base.scenario.axes().regions) < 2:
            continue
        try:
            seen = _seen_as(base, dict(arm.regions), arm.cell_traffic)
            check_budget(arm.budget or 1, seen.scenario.axes(), arm.cell_traffic)
            if arm.shuffled:
                check_shuffling(seen.scenario.axes(), arm.cell_traffic)
        except BadInput as error:
            raise BadInput(f"the arm {arm.name}: {error}") from None
        for seat in arm.seats or [""]:
            header = structs.replace(
                seen,
                budget=arm.budget,
                finalists=arm.finalists,
                max_edits=arm.max_edits,
                minutes=arm.minutes,
                audit_regions=None if seen.scenario == base.scenario else base.scenario.regions,
                shuffled=arm.shuffled and bool(seat),
                study=Place(arm.name, seed if plan.from_flags else number, seat),
            )
            # No slug has a plus sign, so no seat's file can be an arm's.
            stem = f"{arm.file}+{slug(seat)}" if seat else arm.file
            tasks.append(Task(Listing(f"{problem}/{stem}.jsonl", arm.name, seat), header, arm))
    return tasks


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> str | None:
    """Return the first key whose value differs. A missing key counts as None."""
    return next((key for key in {**new, **old} if old.get(key) != new.get(key)), None)


def _adopted(folder: Folder, terms: dict[str, Any]) -> Manifest:
    """Make the manifest of a folder that has none: it is empty, or from the first release."""
    listings = []
    for path in sorted(folder.path.glob("*/*.jsonl")):
        if not re.fullmatch(r"(seed|problem)-\d+", path.parent.name):
            continue
        header = read_header(path)
        if header.study or not terms["flags"]:
            raise BadInput(f"{path} belongs to a trial that has no {MANIFEST}. {_CURE}")
        other = _differing(terms | problem_terms(header), terms)
        if other or path.parent.name != f"seed-{header.seed}":
            raise BadInput(f"{path} belongs to a trial with another scenario or budget. {_CURE}")
        listings.append(Listing(path.relative_to(folder.path).as_posix(), ""))
    return Manifest(1, terms, {}, listings, orders={})


def _check_adopted(folder: Folder, manifest: Manifest, arm: Arm) -> None:
    """Check an arm against the first release's sessions, whose terms only their lines record."""
    wanted = {"model": "", "base_url": ""} | arm.terms
    wanted["restarts"] = min(wanted["restarts"] or 1, arm.budget or 1)
    for entry in manifest.sessions:
        if (path := folder.path / entry.path).stem != arm.file or not path.exists():
            continue
        state = Session(path, write=False).state
        used: dict[str, Any] = {"budget": state.budget}
        if turn := state.turn:
            used |= {"restarts": turn.restarts, "model": turn.model, "base_url": turn.endpoint}
        if key := _differing(used, {name: wanted[name] for name in used}):
            raise BadInput(
                f"{path} belongs to a trial with another {_WORDS.get(key, key)}. {_CURE}"
            )


def _to_redo(folder: Folder, manifest: Manifest, arm: Arm, old: dict[str, Any]) -> list[Path]:
    """Return the sessions to make again because the arm's terms have changed.

    The terms may change only while no work would be lost, as after a mistyped model's name.
    """
    if not (key := _differing(old, arm.terms)):
        return []
    own = [entry.path for entry in manifest.sessions if entry.arm == old.get("name")]
    if not folder.seals().keys() & own:
        if not _differing(old, arm.terms | {"reply_tokens": old.get("reply_tokens")}):
            return []
        paths = [path for name in own if (path := folder.path / name).exists()]
        states = (Session(path, write=False).state for path in paths)
        if not any(state.archive.entries or state.lock for state in states):
            return paths
    was = "" if key == "template" else f": it was {one_line(str(old.get(key)), 80)}"
    what = _WORDS.get(key, key)
    raise BadInput(
        f"{folder.path} holds {one_line(str(old.get('name')))} with another {what}{was}. {_CURE}"
    )


def _check_in_time(folder: Folder, manifest: Manifest, new: list[Listing]) -> None:
    """Refuse new sessions for a problem that is already locked for its audit."""
    if new and folder.closed:
        raise NotAllowed(f"{folder.path} is already locked for its audit, so nothing can join it.")
    joining = {entry.problem: entry for entry in new}
    for entry in manifest.sessions:
        path = folder.path / entry.path
        if entry.problem in joining and path.exists() and Session(path, write=False).state.lock:
            raise NotAllowed(
                f"{path.parent} is already locked for its audit, so "
                f"{joining[entry.problem].arm} cannot join it fairly. Choose another --out."
            )
