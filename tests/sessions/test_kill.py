"""SIGKILL at random moments, 100 times in all, during resumes too."""

import random
import shutil
import signal
import time
from pathlib import Path

import pytest

from support import killable
from support.forks import fork_server
from support.models import timeless

HOTEL = "[hotel]\nrooms=30\ndays=12\nprices=[80,100,120,150]\n[episodes]\nheld_out={}"


@pytest.fixture
def launch(tmp_path):
    def run(words, kill_after=None):
        """How long it took, or None if it was killed."""
        arguments = (tmp_path, words, tmp_path / "acknowledged")
        process = fork_server().Process(target=killable.command, args=arguments)
        process.start()
        started = time.monotonic()
        process.join(kill_after or 120)
        process.kill()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL)
        return None if process.exitcode else time.monotonic() - started

    return run


def kill_until_done(launch, kills, seconds, words, check):
    """Start over until `kills` have landed. `words` gives the command for the moment.

    `seconds` is what the whole job takes. A resumed job has less left to do, so early kills are
    the likelier, or else many would come too late.
    """
    rng, landed = random.Random(kills), 0

    def delay():
        return rng.triangular(0.001, seconds * 0.8, 0.001)

    while landed < kills:
        while not launch(words(), delay() if landed < kills else None):
            landed += 1
            assert landed <= kills
            check(finished=False)
        check(finished=True)


@pytest.mark.parametrize("editor", ["tree", "guided", "surface"])
def test_a_killed_run_loses_nothing_and_ends_the_same(launch, editor):
    Path("hotel.toml").write_text(HOTEL.format(500))
    start = f"run --editor {editor} --scenario hotel.toml --seed 5 --budget 250 --audit --out"
    seconds = launch(f"{start} whole.jsonl")
    whole, path, notes = timeless("whole.jsonl"), Path("a.jsonl"), Path("acknowledged")
    notes.unlink()

    def check(finished):
        if path.exists():
            assert path.read_bytes().count(b"\n") >= 2 + notes.stat().st_size
        if finished:
            assert timeless(path) == whole
            path.unlink()
            notes.unlink()

    def words():
        return "run --resume a.jsonl --audit" if path.exists() else f"{start} a.jsonl"

    kill_until_done(launch, 18, seconds, words, check)


def test_a_killed_audit_finishes_the_same(cli, launch):
    Path("hotel.toml").write_text(HOTEL.format(60_000))
    cli("run --editor tree --scenario hotel.toml --budget 30 --out open.jsonl")
    shutil.copy("open.jsonl", "a.jsonl")
    seconds = launch("audit a.jsonl")
    whole = timeless("a.jsonl")
    shutil.copy("open.jsonl", "a.jsonl")

    def check(finished):
        assert Path("a.jsonl").read_bytes().startswith(Path("open.jsonl").read_bytes())
        if finished:
            assert timeless("a.jsonl") == whole
            shutil.copy("open.jsonl", "a.jsonl")

    kill_until_done(launch, 20, seconds, lambda: "audit a.jsonl", check)


def test_a_killed_study_ends_the_same(launch):
    Path("hotel.toml").write_text(HOTEL.format(500))
    study = (
        "study --scenario hotel.toml --seeds 2 --budget 40 --editors tree surface --jobs 1 --out"
    )
    seconds = launch(f"{study} whole")

    def sessions(folder):
        return {path.relative_to(folder): path for path in Path(folder).rglob("*.jsonl")}

    whole, kept = {name: timeless(path) for name, path in sessions("whole").items()}, {}

    def check(finished):
        now = {name: path.read_bytes() for name, path in sessions("out").items()}
        assert all(now[name].startswith(data.rpartition(b"\n")[0]) for name, data in kept.items())
        kept.update(now)
        if finished:
            assert {name: timeless(path) for name, path in sessions("out").items()} == whole
            assert not list(Path("out").rglob(".*"))
            shutil.rmtree("out")
            kept.clear()

    kill_until_done(launch, 26, seconds, lambda: f"{study} out", check)
