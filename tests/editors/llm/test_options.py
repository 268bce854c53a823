import json

import pytest

from support.models import events
from support.server import Response, completion, failure, patch_json, varied

pytestmark = pytest.mark.usefixtures("small_samples")

ALL = {"temperature", "response_format", "max_tokens", "reasoning_effort"}


def sent(request):
    return request.body.keys() - {"model", "messages"}


def upstream(message):
    raw = json.dumps({"error": {"message": message}})
    return failure(400, "Provider returned error", code=400, metadata={"raw": raw})


def gemini(message):
    return Response([{"error": {"code": 400, "message": message, "status": "INVALID"}}], 400)


LITELLM = "litellm.UnsupportedParamsError: x does not support parameters: ['reasoning_effort']"


@pytest.mark.parametrize(
    ("field", "refusal"),
    [
        ("temperature", upstream("Unsupported value: 'temperature' does not support 0")),
        ("response_format", upstream("For 'array' type, 'minItems' is not supported in a schema")),
        ("reasoning_effort", failure(400, "Reasoning is mandatory for this endpoint")),
        ("reasoning_effort", failure(400, LITELLM, param="None", type="None")),
        ("reasoning_effort", failure(500, LITELLM, param="None")),
        ("reasoning_effort", gemini('Invalid JSON payload. Unknown name "reasoning_effort"')),
        ("reasoning_effort", gemini("Budget 0 is invalid. This model only works in thinking mode")),
        ("response_format", failure(400, "the model's response_format is not supported")),
    ],
)
def test_only_the_option_that_a_server_refuses_in_its_own_words_goes(ask, server, field, refusal):
    server.default = lambda request: refusal if field in request.body else varied(request)
    assert ask(budget=2).json["evaluations"] == 2
    assert sent(server.requests[-1]) == sent(server.requests[-2]) == ALL - {field}


@pytest.mark.parametrize(
    ("refused", "left"),
    [
        ({"reasoning_effort"}, ALL - {"reasoning_effort"}),  # as Gemini 3 answers "none"
        ({"response_format"}, ALL - {"response_format"}),
        ({"temperature"}, ALL - {"temperature"}),
        ({"reasoning_effort", "response_format"}, {"temperature", "max_tokens"}),
        ({"max_tokens"}, set()),
    ],
)
@pytest.mark.parametrize("restarts", [1, 4])
def test_an_unexplained_400_costs_only_the_option_at_fault(
    ask, cli, server, refused, left, restarts
):
    refusal = gemini("Request contains an invalid argument.")
    server.default = lambda request: refusal if refused & sent(request) else varied(request)
    assert ask(budget=8, restarts=restarts).json["evaluations"] == 8
    assert sent(server.requests[-1]) == left
    assert "Given up for this server" in cli(f"run --resume a.jsonl {server.flags}").out


def test_a_comparison_reports_what_was_sent_and_not_what_was_asked_for(cli, server):
    run = (
        f"run --editor llm {server.flags} --seed 1 --budget 1 --thinking --temperature 0.7 --audit"
    )
    cli(f"{run} --out taken.jsonl")
    server.script = [failure(400, "no temperature"), failure(400, "no reasoning_effort")]
    cli(f"{run} --out refused.jsonl")
    found = cli("compare taken.jsonl refused.jsonl --json").json
    conditions = [session["conditions"] for session in found["sessions"]]
    assert [(c["temperature"], c["thinking"]) for c in conditions] == [
        ("0.7", "on"),
        ("not sent", "not sent"),
    ]
    assert "refused what was asked for: temperature, thinking." in str(found["notes"])


def test_an_unexplained_400_stops_the_run_once_no_option_can_be_at_fault(ask, cli, server):
    server.script, server.default = [varied], failure(400, "no")
    assert ask(budget=3).refused(1, "refused the request")
    assert len(server.requests) == 2
    assert cli(f"run --resume a.jsonl {server.flags}").refused(1, "refused the request")
    assert len(server.requests) == 2 + 7
    server.default = varied
    assert cli(f"run --resume a.jsonl {server.flags} --json").json["dropped_options"] == []


def test_a_bad_key_in_a_400_costs_no_option(ask, server):
    server.default = gemini("API key not valid. Please pass a valid API key.")
    assert ask().refused(1, "wants a key")
    assert len(server.requests) == 1


def thought(request, content, reasoning, finish="stop"):
    message = {"content": content, "reasoning_content": reasoning}
    return completion(request, None, choices=[{"message": message, "finish_reason": finish}])


def test_an_answer_hidden_in_the_reasoning_drops_the_response_format(ask, server):
    server.default = lambda r: (
        thought(r, "", patch_json(shift=3)) if "response_format" in r.body else patch_json(shift=-2)
    )
    result = ask().json
    assert (result["table"][0][0], result["calls"]) == ([1, 3, 3], 2)
    assert sent(server.requests[1]) == ALL - {"response_format"}


def reasoner(needs):
    def answer(request):
        if request.body["max_tokens"] < needs:
            return thought(request, None, "Let me think. " * 500, "length")
        return thought(request, varied(request).body["choices"][0]["message"]["content"], "So.")

    return answer


def test_a_model_that_must_reason_gets_room_and_its_reasoning_is_saved(ask, server):
    server.default = reasoner(9000)
    result = ask(budget=8, restarts=4).json
    assert result["evaluations"] == 8 and 1 <= result["refusals"] <= 4
    last = events("a.jsonl")[-2]["exchange"]
    assert (last["reasoning"], last["options"]["max_tokens"]) == ("So.", 16_384)


@pytest.mark.parametrize(("flags", "most"), [("", 5), ("--reply-tokens 500", 4), ("--thinking", 4)])
def test_one_that_never_finishes_stops_the_run_and_names_the_flag(ask, cli, server, flags, most):
    server.default = reasoner(30_000)
    assert ask(flags, budget=8, restarts=4).refused(1, "--reply-tokens")
    assert len(server.requests) <= most
    resumed = cli(f"run --resume a.jsonl {server.flags} --reply-tokens 30000 --json").json
    assert resumed["evaluations"] == 8


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 4096 tokens. However, you requested 5696 tokens "
        "(1600 in the messages, 4096 in the completion).",
        "'max_tokens' or 'max_completion_tokens' is too large: 4096. This model's maximum context "
        "length is 4096 tokens and your request has 1600 input tokens.",
    ],
)
def test_older_vllm_is_left_to_fit_the_reply_to_its_context(ask, server, message):
    refusal = Response({"object": "error", "message": message, "param": None, "code": 400}, 400)
    server.default = lambda r: refusal if "max_tokens" in r.body else varied(r)
    assert ask(budget=2).json["evaluations"] == 2
    assert [sent(request) for request in server.requests[1:]] == [ALL - {"max_tokens"}] * 2


def test_the_settings_are_recorded_and_a_resume_keeps_those_left_unsaid(ask, cli, server, tmp_path):
    (tmp_path / "mine.txt").write_text("Mine. {{ report }} {{ history }}")
    server.script = [varied, failure(402, "no"), varied, failure(402, "no")]
    assert ask("--temperature 0.7 --thinking --prompt mine.txt", budget=3).status == 1
    assert cli(f"run --resume a.jsonl {server.flags}").status == 1
    result = cli(f"run --resume a.jsonl {server.flags} --temperature 0 --json").json
    assert [request.body["temperature"] for request in server.requests] == [0.7] * 4 + [0]
    assert all(request.prompt.startswith("Mine. Report") for request in server.requests)
    first = {"temperature": 0.7, "thinking": True, "template": "Mine. {{ report }} {{ history }}"}
    assert result["model_settings"] == [first, first | {"temperature": 0}]
    assert events("a.jsonl")[2]["exchange"]["options"] == {
        "temperature": 0.7,
        "response_format": "json_schema",
        "max_tokens": 16_384,
        "reasoning_effort": "medium",
    }
    assert cli("replay a.jsonl").status == 0
