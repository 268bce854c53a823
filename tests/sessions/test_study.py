import shutil
import subprocess
from pathlib import Path

import pytest
lazy from distributed import Client, LocalCluster

from support.forks import Forked
from support.models import ROOT, events, timeless
from support.terminal import PROGRAM

LOOPBACK_ONLY = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
SMALL = "--seeds 2 --budget 30 --editors tree,surface"


def contents(folder):
    return {str(path.relative_to(folder)): timeless(path) for path in Path(folder).rglob("*.jsonl")}


@pytest.mark.usefixtures("brief_searches")
def test_the_default_study_runs_every_arm_and_flags_misleading_alignment(cli):
    study = cli("study --out s --seeds 1 --json").json
    groups = {group["who"]: group for group in study["groups"]}
    evaluations = {who: group["evaluations"] for who, group in groups.items()}
    assert 500 < evaluations.pop("surface") <= 2500
    assert 0 < evaluations.pop("mend") <= 20
    assert evaluations == {
        "start table": 0,
        "projection": 1,
        "tree": 500,
        "random": 2500,
        "guided": 2500,
        "tree (shuffled)": 500,
    }
    assert (groups["random"]["misleading"], groups["surface"]["misleading"]) == (1, 0)
    sessions = [events(path) for path in Path("s").rglob("*.jsonl")]
    assert max(s[-2]["time"] for s in sessions) <= min(s[-1]["time"] for s in sessions)
    assert cli("replay s").out.count(": ok") == 8


@pytest.mark.usefixtures("small_samples")
def test_it_resumes_and_grows_but_refuses_other_flags_and_late_editors(cli):
    assert "tree (shuffled)" in cli(f"study --out s {SMALL}").out
    before = {path: path.read_bytes() for path in Path("s").rglob("*.jsonl")}
    assert len(cli(f"study --out s {SMALL} --seeds 3 --json").json["sessions"]) == 12
    assert cli(f"study --out s {SMALL} --budget 31").refused(2, "another scenario or budget")
    assert cli(f"study --out s {SMALL} guided").refused(1, "already locked")
    assert all(path.read_bytes() == data for path, data in before.items())


def test_processes_and_a_dask_cluster_give_identical_results(cli, server, monkeypatch):
    flags = f"{SMALL} llm --scenario blind {server.flags} --restarts 1 --budget 6"
    with LocalCluster(n_workers=2, **LOOPBACK_ONLY) as cluster, cluster.get_client() as client:
        monkeypatch.setenv("STUDY_KEY", "sk-only-in-this-process")  # the workers lack it
        flags += " --api-key-env STUDY_KEY"
        printed = cli(f"study --out cluster {flags} --cluster {cluster.scheduler_address}")
        assert "llm (scripted, shuffled)" in " ".join(printed.out.split()), printed.err
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert sum(executed.values()) == 2 * 4 + 2  # the local runs, and each seed's audits
    assert cli(f"study --out one {flags} --jobs 1").status == 0
    assert cli(f"study --out two {flags} --jobs 2").status == 0
    assert contents("one") == contents("two") == contents("cluster")
    assert len(contents("one")) == 12


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_users_editor_joins_a_study(cli, jobs):
    shutil.copy(ROOT / "docs/examples/nudge.py", ".")
    study = cli(f"study --out s --seeds 1 --budget 9 --editors nudge:Nudge --jobs {jobs} --json")
    assert [session["who"] for session in study.json["sessions"]] == ["start table", "nudge:Nudge"]


def test_a_result_is_kept_if_its_dask_worker_goes_just_after_sending_it(cli, monkeypatch):
    gather = Client._gather

    async def gather_then_lose(client, futures, *arguments, **options):
        values = await gather(client, futures, *arguments, **options)
        for future in futures:
            future._state.lose()
        return values

    monkeypatch.setattr(Client, "_gather", gather_then_lose)
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK_ONLY) as cluster:
        words = (
            f"study --out s --seeds 1 --editors projection --cluster {cluster.scheduler_address}"
        )
        assert len(cli(words, "--json").json["sessions"]) == 2


def test_a_lost_dask_scheduler_is_a_short_error():
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK_ONLY) as cluster:
        words = f"study --out s --seeds 40 --editors random --cluster {cluster.scheduler_address}"
        process = Forked([PROGRAM, *words.split()], stderr=subprocess.PIPE)
        assert "runs" in process.stderr.readline()
    with process:
        status, errors = process.wait(90), process.stderr.read()
    assert status == 1 and "Traceback" not in errors
    assert "lost the Dask scheduler" in errors.splitlines()[-1]
