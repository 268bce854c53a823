import sys
from pathlib import Path

import pytest

from repair_console.editors.llm.endpoint import resolve
from repair_console.editors.llm.settings import LlmSettings
from repair_console.editors.llm.transport import is_local
from repair_console.engine.errors import BadInput
from repair_console.tui.settings import load_settings, settings_path
from support.server import ScriptedServer, completion, failure, patch_json

KEY = "sk-test-0123456789abcdefSECRET"


def test_openais_key_and_headers_do_not_go_to_another_server(ask, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-SECRET")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "project-SECRET")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer SECRET\nX-Team: SECRET")
    assert ask().status == 0
    assert server.requests[0].headers["authorization"] == "Bearer none"
    assert "SECRET" not in str(server.requests + server.lookups)
    Path("a.jsonl").unlink()
    assert ask("--api-key-env OPENAI_API_KEY").refused(2, "goes only to OpenAI")


def test_openais_key_goes_to_the_base_url_set_beside_it_and_no_other(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert resolve(LlmSettings(model="m")).url == "https://api.openai.com/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/")
    assert cli("run --editor llm --model m --budget 1").status == 0
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    with ScriptedServer() as other:
        assert cli(f"run --editor llm {other.flags} --budget 1").status == 0
        assert KEY not in str(other.requests)


@pytest.mark.parametrize(
    "url",
    ["http://api.deepseek.com", "https://api.deepseek.com.example", "https://api.deepseek.com:8"],
)
def test_a_providers_key_is_not_chosen_for_a_look_alike(monkeypatch, url):
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    assert resolve(LlmSettings("deepseek", "m")).key == KEY
    assert resolve(LlmSettings(url, "m")).key == ""


def test_flags_beat_the_environment_which_beats_the_file_and_a_key_stays_behind(monkeypatch):
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text(
        '[llm]\nbase_url = "vllm"\napi_key_env = "TEAM_KEY"\nmodel = "a"\n'
        "restarts = 2\ndeadline = 9"
    )
    monkeypatch.setenv("REPAIR_CONSOLE_MODEL", "b")
    monkeypatch.setenv("REPAIR_CONSOLE_RESTARTS", "3")
    assert load_settings({"restarts": 5, "model": None}).llm == LlmSettings(
        "vllm", "b", "TEAM_KEY", restarts=5, deadline=9
    )
    assert load_settings({"base_url": "ollama"}).llm.api_key_env == ""


def test_a_key_that_the_server_echoes_is_saved_and_shown_nowhere(ask, cli, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    server.script = [
        lambda request: completion(request, patch_json(rationale=KEY), model=KEY),
        failure(401, f"Incorrect API key provided: {KEY}, or {KEY[:12]}***{KEY[-6:]}"),
    ]
    printed = ask("--api-key-env MY_KEY", budget=2)
    assert printed.refused(1, "refused the key in MY_KEY")
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    for name in ("a.json", "a.html", "steps.csv --steps"):
        assert cli(f"export a.jsonl --to {name}").status == 0
    saved = "".join(path.read_text() for path in Path().glob("*.*"))
    assert "SECRET" not in saved + printed.out + printed.err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (f"--api-key-env {KEY}", "is not set"),
        ("--api-key-env BROKEN", "has spaces"),
        (f"--base-url http://me:{KEY}@127.0.0.1/v1", "must not hold a password"),
        (f"--base-url http://127.0.0.1/v1?key={KEY}", "must not hold a password"),
        ("--base-url olama", "Did you mean ollama"),
        ("--concurrency 0", "concurrency"),
    ],
)
def test_bad_settings_are_refused_without_repeating_a_key(ask, monkeypatch, flags, words):
    monkeypatch.setenv("BROKEN", f"{KEY}\n{KEY}")
    printed = ask(flags)
    assert printed.refused(2, words)
    assert "SECRET" not in printed.err
    assert not Path("a.jsonl").exists()


def test_a_file_never_chooses_the_endpoint(ask, cli, server):
    server.script = [failure(402, "Insufficient Balance")]
    ask()
    assert cli("run --resume a.jsonl").refused(2, "No LLM is set up")
    with ScriptedServer() as other:
        assert cli(f"run --resume a.jsonl {other.flags}").refused(1, "this session used")
        assert not other.requests
    assert cli(f"run --resume a.jsonl {server.flags} --model another").refused(1, "scripted")
    assert len(server.requests) == 1


def test_azures_key_stays_with_the_endpoint_set_beside_it(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    with pytest.raises(BadInput, match="AZURE_OPENAI_ENDPOINT"):
        resolve(LlmSettings("azure", "m"))
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://ours.openai.azure.com/")
    for given in (
        "Azure",
        "https://ours.openai.azure.com",
        "https://ours.openai.azure.com/openai/v1/",
    ):
        endpoint = resolve(LlmSettings(given, "m"))
        assert (endpoint.url, endpoint.key) == ("https://ours.openai.azure.com/openai/v1", KEY)
    assert resolve(LlmSettings("https://theirs.openai.azure.com", "m")).key == ""


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_never_goes_through_a_proxy(ask, server, monkeypatch, variable, host):
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    monkeypatch.setenv("HTTPS_PROXY", "socks5://127.0.0.1:1")
    with ScriptedServer() as proxy:
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        assert ask(f"--base-url {server.url.replace('127.0.0.1', host)}").json["evaluations"] == 1
    assert not proxy.requests + proxy.lookups


def test_which_hosts_are_local():
    local = "localhost LOCALHOST. a.localhost 127.8.9.1 127.1 0.0.0.0 [::1] [::ffff:127.0.0.1]"
    other = "localhost.example 127.0.0.1.example 192.0.2.1 notlocalhost"
    assert [is_local(f"http://{host}:1/v1") for host in (local + " " + other).split()] == [
        *[True] * 8,
        *[False] * 4,
    ]


def test_another_host_goes_through_the_proxy(ask, server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
    assert ask("--base-url http://model.invalid/v1").json["evaluations"] == 1
    assert server.requests[0].path == "http://model.invalid/v1/chat/completions"


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("ALL_PROXY", "socks5://me:SECRET@127.0.0.1:1", "SOCKS"),
        ("ALL_PROXY", "gopher://me:SECRET@127.0.0.1:1", "no usable proxy URL"),
        ("SSL_CERT_FILE", "missing.pem", "No such file"),
        ("SSL_CERT_FILE", __file__, "no certificate"),
    ],
)
def test_a_bad_network_variable_is_named(ask, server, monkeypatch, variable, value, words):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
    monkeypatch.setenv(variable, value)
    printed = ask("--base-url http://model.invalid/v1")
    assert printed.refused(2, variable, words)
    assert "SECRET" not in printed.err
