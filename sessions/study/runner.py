"""A study: every editor and control on the same seeds, one replayable session each."""

import os
import re
import tempfile
from asyncio import CancelledError
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import as_completed
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...editors.base import EditorSpec
from ...editors.llm.settings import LlmSettings
from ...editors.registry import find_editor
from ...engine import limits
from ...engine.errors import BadInput, NotAllowed, RepairError
from ...engine.text import one_line
from ...engine.validation import argument, path_argument
from ...engine.version import VERSION
from ..run.loop import Run
from ..run.turns import outcome_of
from ..session import Session, audit_together
from ..setup import Setup, make_header
from ..store.events import Header, now
from ..store.journal import Journal
from ..store.paths import write_whole
from ..store.reading import read_header
from .compare import compare
from .comparison import Comparison
from .pool import executor

CONSTANT = "constant"
EDITORS = ("projection", "tree", "random", "guided", "surface", "mend")
PLACEBOS = ("tree", "llm")
"""These also run with shuffled reports."""
MOST_SEEDS = 1000

Progress = Callable[[str, int, int], object]
"""Called with what is being done, how many are done, and how many there are."""


class Arm(NamedTuple):
    spec: EditorSpec | None
    shuffled: bool = False

    @property
    def editor(self) -> str | None:
        return self.spec.name if self.spec else None

    @property
    def remote(self) -> bool:
        return bool(self.spec and self.spec.service)

    @property
    def name(self) -> str:
        return re.sub(r"[^\w.]", "-", self.editor or CONSTANT) + (
            "-shuffled" if self.shuffled else ""
        )


class _Task(NamedTuple):
    path: Path
    header: Header
    arm: Arm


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
    """Run what `folder` does not hold yet, audit each seed's sessions together, and compare."""
    folder = path_argument("the folder", folder)
    if not isinstance(seeds, Iterable):
        raise BadInput("seeds must be the seeds themselves, such as range(5).")
    seeds = list(dict.fromkeys(islice(seeds, MOST_SEEDS + 1)))
    editors = [editors] if isinstance(editors, str) else editors
    limits.check_range("--seeds", len(seeds), 1, MOST_SEEDS)
    if jobs is None:  # a process takes as long to start as a seed takes to run
        jobs = max(1, min(os.cpu_count() or 1, len(seeds) // 2))
    limits.check_range("--jobs", argument("jobs", jobs, int), 1, 256)
    specs = {(s := find_editor(name, llm)).name: s for name in editors if name != CONSTANT}.values()
    plans = [_plan(folder, Setup(scenario, seed, budget), list(specs)) for seed in seeds]
    tasks = [task for plan in plans for task in plan]
    remote = [task for task in tasks if task.arm.remote]
    local = [task for task in tasks if not task.arm.remote and not task.path.exists()]

    done = len(tasks) - len(local) - len(remote)
    if local:
        with executor(min(jobs, len(local)), cluster) as pool:
            futures = {
                pool.submit(run_arm, task.header, task.arm.editor, task.arm.shuffled): task
                for task in local
            }
            for future in as_completed(futures):
                task = futures.pop(future)
                try:
                    journal = future.result()
                except (Exception, CancelledError) as error:  # the run's own, or a lost worker
                    cause = one_line(str(error), 400) or type(error).__name__
                    raise RepairError(f"{task.arm.name} failed: {cause}") from None
                write_whole(task.path, journal, overwrite=False)
                done += 1
                progress("runs", done, len(tasks))
    for task in remote:  # these stay in this process, with their key
        _run_model(task, progress)
    for number, plan in enumerate(plans, 1):
        with ExitStack() as stack:
            audit_together([stack.enter_context(Session(task.path)) for task in plan])
        progress("audits", number, len(plans))
    return compare([task.path for task in tasks], paired=False)


def _plan(folder: Path, setup: Setup, specs: list[EditorSpec]) -> list[_Task]:
    """One seed's runs, checked against what the folder already holds."""
    base = make_header(setup)
    arms = [Arm(None), *map(Arm, specs)]
    if len(base.scenario.axes().regions) > 1:
        arms += [Arm(spec, True) for spec in specs if spec.name in PLACEBOS]
    folder /= f"seed-{setup.seed}"
    tasks = [
        _Task(
            folder / f"{arm.name}.jsonl",
            msgspec.structs.replace(base, budget=base.budget or (arm.spec and arm.spec.budget)),
            arm,
        )
        for arm in arms
    ]
    headers = {task.path: task.header for task in tasks}
    for path in sorted(folder.glob("*.jsonl")):
        session = Session(path, write=False)
        found = read_header(path)
        wanted = headers.get(path, found)
        if (found.scenario, found.seed, found.budget) != (base.scenario, base.seed, wanted.budget):
            raise BadInput(
                f"{path} belongs to a study with another scenario or budget. "
                "Repeat its flags to resume it, or choose another --out."
            )
        if session.state.lock and (new := [t.arm.name for t in tasks if not t.path.exists()]):
            raise NotAllowed(
                f"{folder} is already locked for its audit, so {new[0]} cannot join it fairly. "
                "Choose another --out."
            )
    return tasks


def run_arm(header: Header, editor: str | None, shuffled: bool) -> bytes:
    """One run as the bytes of its session, so that a worker needs no shared folder."""
    if header.version != VERSION:
        raise RepairError(f"a worker has version {VERSION}, and the study {header.version}.")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "run.jsonl")
        Journal.create(path, msgspec.structs.replace(header, time=now()))
        if editor:
            with Session(path) as session:
                Run(session, find_editor(editor), shuffled=shuffled).watch()
        return path.read_bytes()


def _run_model(task: _Task, progress: Progress) -> None:
    if not task.path.exists():
        Journal.create(task.path, msgspec.structs.replace(task.header, time=now()))
    with Session(task.path) as session:
        state = session.state
        assert task.arm.spec
        if state.ended:
            outcome_of(state, state.ended.reason)
        elif not state.lock:
            run = Run(session, task.arm.spec, shuffled=task.arm.shuffled)
            most = state.usage.calls + run.most_calls
            progress(f"{task.arm.name} calls", state.usage.calls, most)
            run.watch(seen=lambda _: progress(f"{task.arm.name} calls", state.usage.calls, most))
