"""A trial's runs of a model. They stay in this process, so that no worker needs the API key."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ...engine.errors import RepairError
from ...engine.text import one_line, plural
from ..run.loop import Run
from ..run.restart import most_proposals
from ..run.turns import NoValidPatch
from ..session import Session
from ..store.study_folder import Folder, Seal
from .enrolment import Task
from .executors import Progress
from .work import create


def run_model(folder: Folder, tasks: list[Task], progress: Progress) -> str:
    """Run one arm's problems side by side. Return what stopped it early, or an empty string."""
    arm, stop = tasks[0].arm, threading.Event()
    assert arm.llm and arm.budget
    calls, errors, capped = [], [], []
    most = len(tasks) * most_proposals(arm.budget, arm.llm.restarts)

    def seen(entry: object) -> None:
        calls.append(entry)
        progress(f"{arm.name} calls", len(calls), most)

    def run(task: Task) -> None:
        path = folder.path / task.listing.path
        if stop.is_set():
            return
        try:
            if not path.exists():
                create(path, task.header)
            with Session(path) as session:
                state = session.state
                if not state.ended and not state.lock:
                    with suppress(NoValidPatch):
                        Run(session, arm.fresh_spec(), shuffled=arm.shuffled).watch(stop, seen)
        except RepairError as error:
            errors.append(error)
            stop.set()
            return
        if state.ended or state.lock:
            folder.seal(Seal.of(task.listing.path, "finished", path.read_bytes()))
        elif not stop.is_set():
            capped.append(task)

    progress(f"{arm.name} calls", 0, most)
    with ThreadPoolExecutor(max(1, arm.llm.concurrency // arm.llm.restarts)) as threads:
        try:
            list(threads.map(run, tasks))
        finally:
            stop.set()
    if errors:
        return f"{arm.name} stopped: {one_line(str(errors[0]), 600)}"
    return f"{arm.name} reached its token cap in {plural(len(capped), 'run')}." if capped else ""
