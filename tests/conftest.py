import gc
import json
import os
from random import Random
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from repair_console.sessions.api import Setup, new_session
from repair_console.sessions.likeness.warm_up import warm_up
from repair_console.tui.cli.main import main, tune_process
from support.server import ScriptedServer

pytest_plugins = ["support.shortcuts"]

tune_process()
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    warm_up()
    gc.freeze()  # later collections need not walk the libraries' objects
    yield
    gc.freeze()  # nor need those that pytest makes on its way out


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Each test works in its own folder, and meets none of the user's settings or keys."""
    for name in list(os.environ):
        ours = name.startswith(("REPAIR_CONSOLE_", "OPENAI_", "AZURE_")) or name.endswith(
            "_API_KEY"
        )
        if ours or name.upper().endswith("_PROXY") or name in ("NO_COLOR", "FORCE_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setattr("secrets.randbits", Random(0).getrandbits)  # fresh seeds that repeat
    monkeypatch.setattr("os.fsync", lambda _: None)  # no test outlives a power cut
    monkeypatch.setattr("os.process_cpu_count", lambda: 1)  # other tests are using the other cores
    monkeypatch.chdir(tmp_path)


class Printed(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, status, *words):
        assert self.status == status, self.out + self.err
        message = self.err[self.err.index("error: ") :]
        assert len(message.strip().splitlines()) <= 2
        for word in words:
            assert word in message
        return True


@pytest.fixture
def cli(capsys):
    """Run the command line in this process. The first argument is split at spaces."""

    def run(words, *more):
        capsys.readouterr()
        status = main([*words.split(), *map(str, more)])
        return Printed(status, *capsys.readouterr())

    return run


@pytest.fixture
def session():
    with new_session("session.jsonl", Setup(seed=7)) as opened:
        yield opened


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        yield scripted
