"""Whatever a caller or another program does, the work is kept and its file opens again."""

import asyncio
import os
import shutil
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from repair_console.sessions import api
from repair_console.sessions.api import (
    Editor,
    LlmSettings,
    NotAllowed,
    Proposal,
    RepairError,
    Session,
    SessionMoved,
    Setup,
    audit_together,
    new_session,
    replay,
    run,
    step,
)
from repair_console.sessions.store import journal
from repair_console.sessions.store.events import Decided
from repair_console.sessions.store.recent import describe_recent
from support.models import events


def by_rename(path, data):
    Path("draft").write_bytes(data)
    Path("draft").replace(path)


MISHAPS = {
    "an older copy renamed over it": lambda path, older: by_rename(path, older),
    "an older copy written over it": lambda path, older: path.write_bytes(older),
    "deleted": lambda path, _: path.unlink(),
    "edited to the same size": lambda path, _: by_rename(path, path.read_bytes().upper()),
    "appended to": lambda path, _: path.write_bytes(path.read_bytes() + b"oops\n"),
}


@pytest.mark.parametrize("then", ["apply", "close"])
@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_file_changed_under_a_session_is_left_and_the_work_is_saved(session, mishap, then):
    path, older = session.path, session.path.read_bytes()
    session.apply("-1")
    MISHAPS[mishap](path, older)
    left = path.exists() and path.read_bytes()
    with pytest.warns(SessionMoved, match="saved in .*session-recovered-1.jsonl"):
        session.apply("time 0 -1") if then == "apply" else session.close()
    assert replay(session.path).evaluations == (2 if then == "apply" else 1)
    assert left == (path.exists() and path.read_bytes())


@pytest.mark.filterwarnings("error")
def test_a_file_put_back_as_it_was_is_carried_on_and_locked_again(session):
    session.apply("-1")
    by_rename(session.path, session.path.read_bytes())
    session.apply("time 0 -1")
    os.utime(session.path, (0, 0))
    session.apply("time 1 -1")
    assert replay("session.jsonl").evaluations == 3
    with pytest.raises(NotAllowed, match="another program"):
        Session("session.jsonl")


def test_a_change_of_working_folder_is_no_mishap(session, monkeypatch, tmp_path):
    (tmp_path / "other").mkdir()
    monkeypatch.chdir("other")
    session.apply("-1")
    assert replay(tmp_path / "session.jsonl").evaluations == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda s: s.apply("-1", origin="human"),
        lambda s: s.apply("-1", who=None),
        lambda s: s.apply(None),
        lambda s: s.apply({"edits": [{"shift": 1.5}]}),
        lambda s: s.apply({"edits": {1j}}),
        lambda s: s.decide("jump", 0.0),
        lambda s: s.decide("jump"),
        lambda s: s.decide("leap", 0),
        lambda s: s.audit(0.0),
        lambda s: s.audit(False),
        lambda s: s.audit("best"),
        lambda s: s.record(Decided(0.0, 7, "jump", 0)),
        lambda s: run(s, "tree", shuffled=None),
        lambda s: step(s, "tree", shuffled=1),
        lambda s: run(s, 5),
        lambda s: run(s, "llm", llm=LlmSettings("ollama", "m", restarts=2.0)),
        lambda s: run(s, "llm", llm=LlmSettings("ollama", "m", token_cap=0.5)),
        lambda s: audit_together([s, "b.jsonl"]),
        lambda _: new_session("b.jsonl", Setup(budget=1e3)),
        lambda _: new_session("b.jsonl", Setup(seed=True)),
        lambda _: new_session("b.jsonl", Setup(cell_traffic="yes")),
        lambda _: new_session("b.jsonl", Setup(start=3)),
        lambda _: new_session("b.jsonl", {"seed": 1}),
        lambda _: api.compare([]),
        lambda _: api.study("s", seeds=3),
    ],
)
def test_a_value_of_the_wrong_type_is_an_error_and_writes_nothing(session, call):
    saved = session.path.read_bytes()
    with pytest.raises(RepairError):
        call(session)
    assert [path.read_bytes() for path in Path().iterdir()] == [saved]


def test_numpy_values_and_dict_patches_work():
    setup = Setup(seed=np.int64(3), budget=np.uint8(9), cell_traffic=np.False_)
    with new_session("a.jsonl", setup) as session:
        session.apply({"edits": [{"market": np.array([0, 0]), "shift": np.int64(-1)}]})
        session.decide("jump", np.int32(0))
        session.audit(np.int64(1))
    assert replay("a.jsonl").audited and events("a.jsonl")[-2]["candidate"] == 1


def test_a_closed_session_refuses_changes_and_stays_closed(session):
    session.close()
    for change in (lambda: session.apply("-1"), session.audit, lambda: run(session, "tree")):
        with pytest.raises(NotAllowed, match="is closed"):
            change()
    with Session(session.path) as again:
        assert again.state.evaluations == 0


def test_threads_that_share_a_session_take_turns(session):
    def work(number):
        if number % 10:
            return session.apply(
                f"time 0 occ 9 -6; time 0 occ 9 +{1 + number % 6}; time 1 {(-1) ** number:+d}"
            )
        return step(session, "tree")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(4) as pool:
        done = [
            future.exception() or future.result()
            for future in [pool.submit(work, n) for n in range(80)]
        ]
    sys.setswitchinterval(interval)
    steps = [outcome for outcome in done if not isinstance(outcome, api.PatchError)]
    assert sorted(s.candidate.id for s in steps) == list(range(1, len(steps) + 1))
    assert replay(session.path).evaluations == len(steps) > 60


def test_audit_together_takes_any_iterable(session):
    assert audit_together(one for one in [session]) == [session.state.result] != [None]


def answering(*answers):
    class Scripted(Editor):
        def ask(self, view, rng):
            answer = (*answers, None)[len(view.history) - 1]
            if isinstance(answer, BaseException):
                raise answer
            return answer

    return Scripted


def test_an_editors_price_is_set_on_the_parent_that_it_names(session):
    session.apply("-2")
    run(session, answering(Proposal("market weak =140", parent=0)))
    assert session.state.archive.table(2)[0, 0].tolist() == [2, 3, 3]


def test_an_editors_own_problem_is_the_reason_on_record(session):
    session.apply("-2")
    run(session, answering(Proposal(None, problem="my solver diverged"), {"edits": [{"shift": 1}]}))
    assert [step.refusal for step in session.view().history] == ["", "my solver diverged", ""]
    assert replay(session.path).evaluations == 2


def test_an_editor_that_is_cancelled_is_an_error_like_any_other(session):
    session.apply("-2")
    with pytest.raises(RepairError, match="raised CancelledError"):
        run(session, answering(asyncio.CancelledError()))


def test_on_windows_the_lock_covers_no_byte_of_the_session(session, monkeypatch):
    locked = []

    def locking(descriptor, _, size):
        locked.append((os.lseek(descriptor, 0, os.SEEK_CUR), size))

    with session.path.open("rb") as file, monkeypatch.context() as patched:
        patched.setitem(sys.modules, "msvcrt", types.SimpleNamespace(locking=locking, LK_NBLCK=2))
        patched.setattr(sys, "platform", "win32")
        assert journal.take_lock(file.fileno())
    assert locked == [(2**31 - 2, 1)]


def test_a_search_on_a_large_table_saves_little_and_replays():
    hotel = "[hotel]\nrooms=100\ndays=365\nprices=[100,120,140,160,180,200,220]\n"
    Path("big.toml").write_text(hotel + "[table]\ntime_bands=166\noccupancy_bands=100")
    with new_session("a.jsonl", Setup("big.toml", 1, 8)) as session:
        run(session, "surface")
        edits = len(session.view().history[-1].patch.edits)
    assert edits > 1000 and len(Path("a.jsonl").read_bytes().splitlines()[-2]) < 5 * edits
    assert replay("a.jsonl").evaluations == 8


def test_listing_a_session_reads_only_its_ends(cli):
    cli("run --editor tree --seed 1 --audit --out a.jsonl")
    lines = Path("a.jsonl").read_bytes().splitlines(keepends=True)
    Path("b.jsonl").write_bytes(b"".join([lines[0], b"not read\n", *lines[-4:]]))
    about = describe_recent(Path("a.jsonl")).about
    assert describe_recent(Path("b.jsonl")).about == about
    assert about.startswith("paper · audit: ") and about.endswith("tree, 500 evaluations")


def test_the_api_compares_studies_and_exports():
    comparison = api.study("s", seeds=[np.int64(4)], editors=["projection"], jobs=1)
    assert [group.who for group in comparison.groups] == ["start table", "projection"]
    assert len(api.compare("s").pairs) == 1
    with Session(shutil.copy("s/seed-4/projection.jsonl", ".")) as session:
        api.export(session, "rates.csv")
        assert not {"header", "simulation", "simulator", "scenario"} & set(dir(session))
    assert Path("rates.csv").read_text().splitlines()[1].startswith("weak,0 to 9%,100,")
