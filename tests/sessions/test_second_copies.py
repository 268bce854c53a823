"""What a killed or doubled `study`, `serve` or `fit` leaves for the next one."""

import os
import sys
from pathlib import Path

import pytest

from repair_console.sessions.api import BadInput, NotAllowed, Seat, audit_study, fit, run_plan
from repair_console.sessions.store.paths import clear_drafts, write_whole
from repair_console.sessions.store.study_folder import Folder
from repair_console.sessions.study import closing
from repair_console.sessions.study.executors import jobs_for
from support import exports
from support.agents import serving

pytestmark = pytest.mark.usefixtures("small_samples")

STUDY = "study --plan plan.toml --out t --jobs 1"
EDITORS = '[[arms]]\neditor = "random"\n[[arms]]\neditor = "guided"\n'
PEOPLE = '[[arms]]\nname = "people"\nseats = ["a"]\n'
DRAFT = ".0123456789ab.part"


def plan(arms):
    Path("plan.toml").write_text(f"problems = 2\nbudget = 2\n{arms}")
    return "plan.toml"


def hidden_files():
    return sorted(path.name for path in Path("t").rglob(".*"))


def test_a_whole_problem_is_locked_before_its_first_result_is_written(cli, monkeypatch):
    extend = closing.extend

    def extend_and_die(path, old, ending):
        whole = extend(path, old, ending)
        if b'"event":"result"' in ending:
            raise KeyboardInterrupt
        return whole

    plan(EDITORS)
    with monkeypatch.context() as patched:
        patched.setattr(closing, "extend", extend_and_die)
        assert cli(STUDY).status == 130
    problems = [[path.read_text() for path in each.iterdir()] for each in Path("t").glob("prob*")]
    (begun,) = [texts for texts in problems if '"event":"result"' in "".join(texts)]
    assert ['"event":"lock"' in text for text in begun] == [True, True]
    unbroken = cli(STUDY.replace(" t ", " whole ") + " --json").json
    assert cli(f"{STUDY} --json").json["notes"] == unbroken["notes"]


def test_the_next_run_clears_the_drafts_and_the_lock_that_a_kill_left(cli):
    run_plan(plan(PEOPLE), "t")
    for words in (STUDY, "audit t"):
        for name in (DRAFT, f"problem-2/{DRAFT}", ".study.lock", ".notes.part"):
            Path("t", name).write_text("left")
        assert cli(words).status == 0
        assert hidden_files() == [".notes.part"]


def test_the_next_fit_clears_the_drafts_that_a_kill_left():
    export = exports.save("export.csv", exports.table(exports.cloudbeds))
    write_whole(Path("t", DRAFT), b"left", overwrite=False)
    fit(export, "t")
    assert not hidden_files()


def test_a_write_survives_having_its_draft_cleared(monkeypatch):
    def clear_once(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        clear_drafts(Path())

    fsync = os.fsync
    for overwrite in (False, True):
        monkeypatch.setattr(os, "fsync", clear_once)
        write_whole(Path("file"), bytes(overwrite), overwrite=overwrite)
        assert [path.read_bytes() for path in Path().iterdir()] == [bytes(overwrite)]


def test_a_second_study_or_audit_is_told_that_the_folder_is_in_use(monkeypatch):
    monkeypatch.setattr("repair_console.sessions.store.folder_locks.PATIENCE_SECONDS", 0.05)
    tried = []

    def meanwhile(*_):
        if not tried:
            tried.append(True)
            for second in (lambda: run_plan("plan.toml", "t"), lambda: audit_study("t")):
                with pytest.raises(NotAllowed, match="It is in use by another `study`"):
                    second()

    assert run_plan(plan(EDITORS), "t", jobs=1, progress=meanwhile).comparison
    assert tried and not hidden_files()


def test_a_second_server_is_refused_and_a_killed_one_bars_nobody(cli):
    run_plan(plan(PEOPLE), "t")
    with serving("t") as first:
        secrets = Path("t/secrets.json").read_text()
        assert cli("serve t").refused(1, "It is in use by another `serve`")
        assert cli(STUDY).status == 0
        assert Path("t/secrets.json").read_text() == secrets
        first.kill()
    Path("t", DRAFT).write_text(secrets)
    with serving("t") as second:
        assert second.seats == first.seats
    assert not hidden_files()


def test_a_seat_is_not_called_finished_when_a_kill_left_its_sessions_unmade(cli):
    run_plan(plan(PEOPLE), "t")
    Path("t/problem-1/people+a.jsonl").unlink()
    with pytest.raises(BadInput, match="Repeat the `study` command"):
        Seat("t", "a").session()
    cli(STUDY)
    with Seat("t", "a") as seat:
        assert seat.session() and seat.problem == 1


def test_a_hand_in_that_a_kill_left_unsealed_is_sealed_on_return(monkeypatch):
    run_plan(plan(PEOPLE), "t")
    with Seat("t", "a") as seat, monkeypatch.context() as patched:
        seat.session()
        patched.setattr(Folder, "seal", lambda *_: None)
        seat.hand_in()
    with Seat("t", "a") as seat:
        seat.session()
    assert run_plan("plan.toml", "t").seats == {"a": 1}


def test_windows_gets_at_most_61_workers(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 128)
    assert (jobs_for(None, 1000), jobs_for(100, 1000)) == (128, 100)
    monkeypatch.setattr(sys, "platform", "win32")
    assert (jobs_for(None, 1000), jobs_for(100, 1000), jobs_for(8, 1000)) == (61, 61, 8)
