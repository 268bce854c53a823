import pytest

from repair_console.editors.llm import client


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "BACK_OFF", tuple(wait / 1000 for wait in client.BACK_OFF))


@pytest.fixture
def ask(cli, server):
    """Run the LLM editor against the scripted server, into a.jsonl."""

    def run(flags="", budget=1, restarts=1):
        setup = f"--seed 918273645 --budget {budget} --restarts {restarts} --out a.jsonl"
        return cli(f"run --editor llm {server.flags} {setup} --json {flags}")

    return run
