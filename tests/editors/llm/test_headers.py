from pathlib import Path

import pytest

from repair_console.tui.settings import settings_path
from support.server import ScriptedServer, completion, failure, patch_json

VALUE = "wrkspc_0123SECRET"


@pytest.fixture(autouse=True)
def workspace(monkeypatch):
    monkeypatch.setenv("WORKSPACE", VALUE)


def test_flags_send_headers_whose_values_are_saved_and_shown_nowhere(ask, server, monkeypatch):
    monkeypatch.setenv("GATE", "Basic dGVhbTpSECRET")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "ANTHROPIC-WORKSPACE-ID: another")
    server.script = [
        lambda request: completion(request, patch_json(rationale=VALUE)),
        failure(403, f"no workspace {VALUE} for dGVhbTpSECRET"),
    ]
    flags = "--header-env anthropic-workspace-id=WORKSPACE --header-env authorization=GATE"
    printed = ask(flags, budget=2)
    headers = server.requests[0].headers
    assert headers["anthropic-workspace-id"] == VALUE
    assert headers["authorization"] == "Basic dGVhbTpSECRET"
    assert "SECRET" not in Path("a.jsonl").read_text() + printed.out + printed.err


def test_headers_from_the_settings_file_go_only_to_its_endpoint(cli, server):
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text(
        f'[llm]\nbase_url = "{server.url}"\nmodel = "m"\nheader_env = ["x-team=WORKSPACE"]'
    )
    assert cli("run --editor llm --budget 1").status == 0
    assert server.requests[0].headers["x-team"] == VALUE
    with ScriptedServer() as other:
        assert cli(f"run --editor llm --budget 1 {other.flags}").status == 0
        arm = f'[[arms]]\neditor = "llm"\nbase_url = "{other.url}"'
        Path("plan.toml").write_text(f"problems = 1\nbudget = 1\n{arm}")
        assert cli("study --plan plan.toml --out trial --jobs 1").status == 0
        assert len(other.requests) == 2 and VALUE not in str(other.requests + other.lookups)


def test_the_environment_may_name_several(cli, server, monkeypatch):
    monkeypatch.setenv("REPAIR_CONSOLE_BASE_URL", server.url)
    monkeypatch.setenv("REPAIR_CONSOLE_HEADER_ENV", "X-One=WORKSPACE, X-Two = WORKSPACE")
    assert cli("run --editor llm --model m --budget 1").status == 0
    assert server.requests[0].headers["x-one"] == server.requests[0].headers["x-two"] == VALUE


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        (f"x-team:{VALUE}", "header's name and the environment variable"),
        (f"x-team={VALUE}", "is not set"),
        ("x-team=MISSING", "MISSING is not set"),
        ("x-team=BROKEN", "line break"),
        ("Host=WORKSPACE", "cannot set Host"),
        ("x-a=WORKSPACE,X-A=WORKSPACE", "twice"),
        ("x-key=OPENAI_API_KEY", "goes only to OpenAI"),
    ],
)
def test_a_bad_header_is_refused_without_repeating_it(ask, server, monkeypatch, setting, words):
    monkeypatch.setenv("BROKEN", f"{VALUE}\nx-other: 1")
    monkeypatch.setenv("OPENAI_API_KEY", VALUE)
    printed = ask(f"--header-env {setting}")
    assert printed.refused(2, words)
    assert "SECRET" not in printed.err and not server.requests
