from pathlib import Path

import pytest

from support.models import events
from support.server import Response, completion, patch_json, varied


def counted(request, tokens):
    usage = {"prompt_tokens": tokens, "completion_tokens": 9}
    return Response(varied(request).body | {"usage": usage})


@pytest.fixture
def long_prompt():
    Path("long.txt").write_text("{{ task }}\n" + "Mind 1 2 3. " * 900 + "{{ closing }}")
    return "--prompt long.txt"


def ollama(server, most_context):
    """As the real one: /v1 cuts in silence, and cached tokens may be left out of the count."""

    def answer(request):
        body, tokens = request.body, len(request.prompt) // 2
        if request.path != "/api/chat":
            return counted(request, tokens if tokens <= 4096 else 2050)
        if tokens > min(body["options"]["num_ctx"], most_context) and body["truncate"] is False:
            return Response({"error": "the input length exceeds the context length"}, 400)
        message = varied(request).body["choices"][0]["message"] | {"thinking": "hm"}
        usage = {"prompt_eval_count": 512, "eval_count": 9}
        return Response({"message": message, "done": True, "done_reason": "stop", **usage})

    server.pages["/api/ps"], server.default = Response({"models": []}), answer


def test_ollama_is_given_a_context_that_holds_the_prompt(ask, server, long_prompt):
    ollama(server, 32_768)
    assert ask(f"{long_prompt} --temperature 0.5", budget=2).json["evaluations"] == 2
    assert [request.path for request in server.requests] == ["/api/chat"] * 2
    body = server.requests[0].body
    assert body["options"] == {"num_ctx": 12_288, "temperature": 0.5, "num_predict": 4096}
    assert (body["shift"], body["think"], body["format"]["type"]) == (False, False, "object")
    assert events("a.jsonl")[2]["exchange"]["reasoning"] == "hm"


def test_an_ollama_model_that_cannot_hold_the_prompt_stops_the_run(ask, server, long_prompt):
    ollama(server, 4096)
    assert ask(long_prompt, budget=5).refused(1, "too small a context", "12,288")
    assert len(server.requests) == 1


@pytest.mark.parametrize("listed", [False, True])
def test_ollamas_cut_is_noticed_behind_a_gateway(ask, server, long_prompt, listed):
    ollama(server, 4096)
    behind = server.default
    server.default = lambda r: Response("no", 404) if r.path == "/api/chat" else behind(r)
    if not listed:
        server.pages.clear()
    assert ask(long_prompt, budget=5).refused(1, "cut the prompt to 2,050")
    assert [event["event"] for event in events("a.jsonl")] == ["session", "turn", "refusal"]


def test_a_small_cut_is_noticed_and_the_reply_is_not_applied(ask, server):
    usage = {"prompt_tokens": 1024, "completion_tokens": 9}
    server.default = lambda request: completion(request, patch_json(), usage=usage)
    assert ask(budget=5).refused(1, "cut the prompt")
    assert [event["event"] for event in events("a.jsonl")] == ["session", "turn", "refusal"]


@pytest.mark.parametrize("uncached", [1, 60, 512, 700])
def test_a_cached_prompt_is_not_taken_for_a_cut_one(ask, server, uncached):
    server.default = lambda r: counted(r, uncached if r.prompt.startswith("Repair") else 1700)
    result = ask(budget=3).json
    assert (result["evaluations"], result["refusals"]) == (3, 0)
    checks = len(server.requests) - 3
    assert bool(checks) == (uncached == 512)
    assert result["tokens"] == 3 * (uncached + 9) + checks * 1709
