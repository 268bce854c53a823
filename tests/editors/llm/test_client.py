import asyncio
import socket
import threading
import time
from email.utils import formatdate

import pytest

from repair_console.editors.llm import providers
from support.models import events
from support.server import Response, ScriptedServer, completion, failure, patch_json, varied

pytestmark = pytest.mark.usefixtures("small_samples")

FIELDS = {"model", "messages", "temperature", "response_format"}


@pytest.fixture
def waits(monkeypatch):
    """The client's waits between retries, which are noted and skipped."""
    noted, sleep = [], asyncio.sleep

    async def note(seconds):
        noted.extend([seconds] * bool(seconds))
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", note)
    return noted


@pytest.mark.parametrize(
    ("provider", "response_format", "rest"),
    [
        ("deepseek", "json_object", {"max_tokens": 4096, "thinking": {"type": "disabled"}}),
        ("openai", "json_schema", {"max_completion_tokens": 4096, "reasoning_effort": "none"}),
        ("openrouter", "json_schema", {"max_tokens": 4096, "reasoning": {"effort": "none"}}),
        ("ollama", "json_schema", {"max_tokens": 4096, "reasoning_effort": "none"}),
        ("vllm", "json_schema", {"max_tokens": 4096, "reasoning_effort": "none"}),
        ("lmstudio", "json_schema", {"max_tokens": 4096, "reasoning_effort": "none"}),
        (
            "llama-server",
            "json_schema",
            {
                "max_tokens": 4096,
                "reasoning_effort": "none",
                "chat_template_kwargs": {"enable_thinking": False},
            },
        ),
        ("gemini", "json_schema", {"max_tokens": 4096, "reasoning_effort": "none"}),
        ("anthropic", None, {"max_tokens": 4096}),
    ],
)
def test_each_provider_is_spoken_to_in_its_own_way(
    ask, server, stand_in_for, provider, response_format, rest
):
    local = stand_in_for(provider)
    result = ask(f"--base-url {provider}").json
    (request,) = server.requests
    assert (request.path, request.body["temperature"]) == ("/v1/chat/completions", 0)
    assert request.body.get("response_format", {}).get("type") == response_format
    assert {key: request.body[key] for key in request.body.keys() - FIELDS} == rest
    key = "key-for-this-provider" if local.key_variable else "none"
    assert request.headers["authorization"] == f"Bearer {key}"
    assert "json" in request.prompt.lower()
    assert result["served_models"] == ["served-model"]


def test_azure_is_found_by_its_variable(ask, server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("v1"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "key-for-azure")
    assert ask("--base-url azure").status == 0
    (request,) = server.requests
    assert request.path == "/openai/v1/chat/completions"
    assert request.headers["authorization"] == "Bearer key-for-azure"
    assert request.body["max_completion_tokens"] == 4096


@pytest.mark.parametrize("port", ["url", "newer_url"])
def test_llama_server_is_found_on_either_of_its_ports(ask, server, monkeypatch, port):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        silent = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        urls = {"url": silent, "newer_url": silent, port: server.url}
        local = providers.PROVIDERS["llama-server"]._replace(**urls)
        monkeypatch.setitem(providers.PROVIDERS, "llama-server", local)
        assert ask("--base-url llama-server").json["evaluations"] == 1
    assert events("a.jsonl")[1]["endpoint"] == server.url


@pytest.mark.parametrize(
    ("provider", "switch"),
    [
        ("vllm", {"reasoning_effort": "medium"}),
        ("lmstudio", {"reasoning_effort": "medium"}),
        ("deepseek", {"thinking": {"type": "enabled"}}),
        ("llama-server", {"chat_template_kwargs": {"enable_thinking": True}}),
        ("anthropic", {"thinking": {"type": "enabled", "budget_tokens": 2048}}),
    ],
)
def test_thinking_is_switched_on_when_asked(ask, cli, server, stand_in_for, provider, switch):
    stand_in_for(provider)
    assert ask(f"--base-url {provider} --thinking --audit").status == 0
    body = server.requests[0].body
    assert {key: body[key] for key in body.keys() - FIELDS} == {"max_tokens": 16384, **switch}
    assert cli("compare a.jsonl --json").json["sessions"][0]["conditions"]["thinking"] == "on"


def test_a_claude_that_refuses_a_thinking_budget_gets_adaptive_thinking(ask, server, stand_in_for):
    stand_in_for("anthropic")
    refusal = failure(400, '"thinking.type.enabled" is not supported for this model.')
    server.default = lambda r: refusal if r.body["thinking"]["type"] == "enabled" else varied(r)
    result = ask("--base-url anthropic --thinking", budget=2).json
    assert [r.body["thinking"] for r in server.requests[1:]] == [{"type": "adaptive"}] * 2
    assert result["dropped_options"] == ["thinking_budget"]


def test_unsupported_options_are_dropped_once_and_remembered_across_a_resume(ask, cli, server):
    def fussy(request):
        body = request.body
        if "temperature" in body:
            return failure(400, "Unsupported value", param="temperature")
        if "max_tokens" in body:
            return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if "response_format" in body:
            return Response({"error": "'response_format.type' must be 'text'"}, 400)
        if "reasoning_effort" in body:
            return failure(422, "unknown field reasoning_effort")
        return varied(request)

    server.script = [*[fussy] * 7, failure(402, "Insufficient Balance")]
    server.default = fussy
    assert ask(budget=4).status == 1
    assert cli(f"run --resume a.jsonl {server.flags} --json").json["evaluations"] == 4
    formats = [r.body.get("response_format", {}).get("type") for r in server.requests]
    assert formats[2:5] == ["json_schema", "json_object", None]
    assert len(server.requests) == 5 + 1 + 4
    for request in server.requests[5:]:
        assert request.body.keys() == {"model", "messages", "max_completion_tokens"}


def test_concurrent_restarts_all_survive_the_same_refusal(ask, server):
    server.delay = 0.05
    server.default = lambda r: (
        failure(400, "no temperature") if "temperature" in r.body else varied(r)
    )
    assert ask(budget=8, restarts=4).json["evaluations"] == 8
    assert all("response_format" in request.body for request in server.requests)


PASSING = {
    **{str(status): failure(status, "busy") for status in (408, 409, 429, 500, 503)},
    "an error inside a 200": Response({"error": {"message": "upstream", "code": 502}}),
    "a string error inside a 200": Response({"error": "overloaded"}),
    "a web page": Response("<html>Bad gateway</html>", headers={"Content-Type": "text/html"}),
    "blank lines": Response("\n\n\n"),
    "no choices": Response({"choices": None}),
    "a dropped connection": None,
    "a dripping server": Response("", drip=True),
}


@pytest.mark.parametrize("fault", PASSING)
def test_passing_faults_are_retried_with_back_off(ask, server, waits, fault):
    server.script = [PASSING[fault]] * 2
    result = ask("--deadline 1" if fault == "a dripping server" else "").json
    assert (result["evaluations"], result["refusals"], len(server.requests)) == (1, 0, 3)
    assert waits == ([0.002, 0.004] if fault == "429" else [0.0005, 0.001])


@pytest.mark.parametrize("status", [402, 429])
def test_retry_after_is_honoured(ask, server, waits, status):
    server.script = [failure(status, "wait", {"Retry-After": "7"})]
    assert (ask().json["evaluations"], waits) == (1, [7])


def test_geminis_wait_is_read_from_the_body(ask, server, waits):
    details = [{"@type": "QuotaFailure"}, {"@type": "RetryInfo", "retryDelay": "26s"}]
    error = {"code": 429, "message": "Quota exceeded", "details": details}
    server.script = [Response([{"error": error}], 429)]
    assert (ask().json["evaluations"], waits) == (1, [26])


def test_a_wait_may_be_in_milliseconds_or_a_date(ask, server, waits):
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    server.script = [
        failure(429, "wait", {"retry-after-ms": "1500", "Retry-After": "2"}),
        failure(503, "wait", {"Retry-After": in_a_minute}),
        failure(503, "wait", {"Retry-After": "soon"}),
    ]
    assert ask().status == 0
    assert waits == [1.5, pytest.approx(45, abs=15), 0.002]


def test_a_fault_that_stays_ends_the_run(ask, server):
    server.default = PASSING["a web page"]
    assert ask().refused(1, "keeps failing", "web page")
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (failure(401, "Incorrect API key"), "wants a key"),
        (failure(402, "Insufficient Balance"), "no credit"),
        (failure(429, "You exceeded your quota", type="insufficient_quota"), "no credit"),
        (Response({"error": {"message": "out of money", "code": 402}}), "no credit"),
        (failure(404, "not here", code="model_not_found"), "does not know the model scripted"),
        (Response({"error": "model 'scripted' not found"}, 400), "model 'scripted' not found"),
        (failure(400, "too long for max_tokens", type="exceed_context_size_error"), "context"),
        (failure(429, "come back tomorrow", {"Retry-After": "86400"}), "come back tomorrow"),
    ],
)
def test_a_lasting_fault_stops_the_run_at_once_and_it_resumes(ask, cli, server, response, cause):
    server.script = [varied, response]
    assert ask("--audit", budget=3).refused(1, cause, "--resume a.jsonl")
    assert len(server.requests) == 2
    result = cli(f"run --resume a.jsonl {server.flags} --json").json
    assert (result["evaluations"], result["calls"], result["locked"]) == (3, 3, False)


def test_a_dead_server_stops_the_run_at_once(ask, waits):
    with socket.socket() as closed:  # bound by this test, and not listening
        closed.bind(("127.0.0.1", 0))
        printed = ask(f"--base-url http://127.0.0.1:{closed.getsockname()[1]}/v1")
    assert printed.refused(1, "cannot reach")
    assert not waits


def test_a_redirect_is_not_followed(ask, server):
    with ScriptedServer() as elsewhere:
        server.default = Response("", 307, {"Location": elsewhere.url + "/chat/completions"})
        assert ask().refused(1, "redirects")
        assert not elsewhere.requests


def test_missing_usage_is_estimated(ask, server):
    server.default = lambda request: completion(request, patch_json(), usage=None)
    assert ask().json["tokens"] > 1000
    assert events("a.jsonl")[2]["exchange"]["estimated"]


def test_a_queue_at_the_server_burns_no_deadline(ask, server):
    one_at_a_time = threading.Lock()

    def queued(request):
        with one_at_a_time:
            time.sleep(0.25)
        return varied(request)

    server.default = queued
    assert ask("--deadline 1.2", budget=10, restarts=10).json["evaluations"] == 10
    assert len(server.requests) == 10


def test_reasoning_counted_only_in_the_total_counts_toward_the_cap(ask, server):
    usage = {"prompt_tokens": 1500, "completion_tokens": 50, "total_tokens": 6000}
    server.default = lambda request: Response(varied(request).body | {"usage": usage})
    result = ask("--token-cap 10000", budget=40, restarts=4).json
    assert (result["stopped"], result["tokens"], len(server.requests)) == ("tokens", 12_000, 2)
