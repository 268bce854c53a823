"""Run a trial: every arm on the same problems, one replayable session each."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...editors.llm.settings import LlmSettings
from ...engine.errors import RepairError
from ...engine.shell import shell_words
from ...engine.validation import path_argument
from ..compare.audited import grouped
from ..compare.conditions import conditions_of, differences
from ..compare.result import Comparison
from ..session import Session
from ..store.folder_locks import using_folder
from ..store.paths import write_whole
from ..store.study_folder import Folder, Seal
from .closing import audit_problems
from .enrolment import Task, enrol
from .executors import Progress, executor, jobs_for, results
from .llm_runs import run_model
from .plan import EDITORS, Arm, Plan, plan_from_flags, read_plan
from .work import create, play


@dataclass(frozen=True)
class Standing:
    """How far a trial has come."""

    sessions: int
    seats: dict[str, int]
    """The number of problems that each seat has handed in."""
    notes: list[str]
    comparison: Comparison | None
    """None while the trial waits for its seats."""


def study(
    folder: str | Path,
    scenario: str | Path | None = None,
    seeds: Iterable[int] = range(5),
    editors: Sequence[str] = EDITORS,
    budget: int | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    llm: LlmSettings | None = None,
    progress: Progress = lambda *_: None,
) -> Comparison:
    """Run the paper's experiment: each editor on the problems of these seeds."""
    plan = plan_from_flags(scenario, seeds, editors, budget, llm)
    comparison = run_plan(plan, folder, jobs=jobs, cluster=cluster, progress=progress).comparison
    assert comparison
    return comparison


def run_plan(
    plan: str | Path | Plan,
    folder: str | Path,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    llm: LlmSettings | None = None,
    progress: Progress = lambda *_: None,
) -> Standing:
    """Run what `folder` does not hold yet. With no seats to wait for, audit and compare it too."""
    if not isinstance(plan, Plan):
        plan = read_plan(path_argument("the plan", plan), llm)
    home, jobs = Folder(path_argument("the folder", folder)), jobs_for(jobs, plan.problems)
    with using_folder(home.path, "study"):
        tasks = enrol(plan, home)
        with executor(jobs, cluster) as pool:
            if not home.closed:
                _play(home, tasks, pool, progress)
            if home.seats and not home.closed:
                return Standing(len(tasks), _handed_in(home), _notes(home, tasks), None)
            comparison = audit_problems(home, [task.listing for task in tasks], pool, progress)
    return Standing(len(tasks), _handed_in(home), comparison.notes, comparison)


def _play(folder: Folder, tasks: list[Task], pool: Executor, progress: Progress) -> None:
    """Make the seats' sessions, and run the searches and the models that have not finished.

    A session that was sealed and has since gone is never played again, nor is an audited problem.
    """
    sealed, finished = folder.seals().keys(), folder.reached("finished", "audited")
    locked = {path.partition("/")[0] for path in folder.reached("audited")}
    due = [t for t in tasks if t.listing.problem not in locked and t.listing.path not in finished]
    present = {task.listing.path for task in due if (folder.path / task.listing.path).exists()}
    new = [t for t in due if t.listing.path not in present and t.listing.path not in sealed]
    for task in new:
        if task.listing.seat:
            create(folder.path / task.listing.path, task.header)
    local = [task for task in new if not task.arm.llm and not task.listing.seat]
    # Plans tend to begin with their cheap arms. Played last, those leave no worker waiting long.
    problems = grouped(local, lambda task: task.listing.problem)
    local = [*reversed(problem) for problem in problems]
    calls = (
        (listing.path, arm.name, partial(play, header, *_editor(arm), arm.shuffled))
        for listing, header, arm in local
    )
    progress("runs", 0, len(local))
    for done, (path, journal) in enumerate(results(pool, calls), 1):
        write_whole(folder.path / path, journal, overwrite=False)
        folder.seal(Seal.of(path, "finished", journal))
        progress("runs", done, len(local))
    models = grouped((task for task in due if task.arm.llm), lambda task: task.arm.file)
    if stops := list(filter(None, [run_model(folder, arm, progress) for arm in models])):
        raise RepairError(
            f"{' '.join(stops)}\nNothing new is audited. Mend that and repeat the command, or "
            f"audit the runs as they stand: repair-console audit {shell_words(folder.path)}"
        )


def _handed_in(folder: Folder) -> dict[str, int]:
    finished = folder.reached("finished")
    counts = Counter(entry.seat for entry in folder.manifest.sessions if entry.path in finished)
    return {seat: counts[seat] for seat in folder.seats}


def _editor(arm: Arm) -> tuple[str | None, int]:
    return (arm.spec.name, arm.spec.restarts) if arm.spec else (None, 1)


def _notes(folder: Folder, tasks: list[Task]) -> list[str]:
    """Return the warnings for a trial that is still open: unequal terms, and altered files."""
    findings = folder.inspect()
    void = findings.void
    samples = {task.arm.name: task for task in tasks if task.listing.path not in void}
    named = [
        (
            name,
            conditions_of(task.header, Session(folder.path / task.listing.path, write=False).state),
        )
        for name, task in samples.items()
    ]
    return differences(named) + findings.notes
