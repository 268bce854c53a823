import pytest

from repair_console.editors.llm import client, providers


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "BACK_OFF", tuple(wait / 1000 for wait in client.BACK_OFF))


@pytest.fixture
def stand_in_for(server, monkeypatch):
    """Point a provider's short name at the scripted server."""

    def point(name):
        local = providers.PROVIDERS[name]._replace(url=server.url, newer_url="")
        monkeypatch.setitem(providers.PROVIDERS, name, local)
        if local.key_variable:
            monkeypatch.setenv(local.key_variable, "key-for-this-provider")
        return local

    return point


@pytest.fixture
def ask(cli, server):
    """Run the LLM editor against the scripted server, into a.jsonl."""

    def run(flags="", budget=1, restarts=1):
        setup = f"--seed 918273645 --budget {budget} --restarts {restarts} --out a.jsonl"
        return cli(f"run --editor llm {server.flags} {setup} --json {flags}")

    return run
