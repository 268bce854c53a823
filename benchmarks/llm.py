"""The LLM editor through the real SDK, against a scripted server in this process."""

from functools import partial
from pathlib import Path

from repair_console.sessions.api import LlmSettings, Setup, new_session, run
from support.server import ScriptedServer, varied

from .harness import duration, heading, hotel, report, seconds

BUDGET = 96


def own_work():
    heading("Our work per call, the server's included, with a template and with sloppy replies")
    Path("many.toml").write_text(
        hotel("10× cells").read_text() + "[regions]\ntime=10\noccupancy=10"
    )
    Path("mine.txt").write_text("JSON {{ report }} {{ view.regions | length }} {{ history }}")

    def sloppy(request):
        content = varied(request).body["choices"][0]["message"]["content"]
        return content.replace('"', "'").replace("}]", "},]")

    with ScriptedServer() as server:
        for size, scenario in (("usual", None), ("10× cells, 300 regions", "many.toml")):
            for kind, prompt, reply in (
                ("plain", "", varied),
                ("template", "mine.txt", varied),
                ("sloppy", "", sloppy),
            ):
                server.default = reply
                settings = LlmSettings(server.url, "scripted", restarts=1, prompt=prompt)
                with new_session(None, Setup(scenario, 1, 40)) as session:
                    took = seconds(partial(run, session, "llm", llm=settings), 1)
                report(f"{kind}, {size}", "", took / session.state.usage.calls * 1000, " ms")


def main():
    concurrency()
    own_work()


def concurrency():
    heading(f"The LLM editor: 16 restarts, {BUDGET} calls")
    with ScriptedServer() as server:

        def timed(at_once):
            settings = LlmSettings(server.url, "scripted", restarts=16, concurrency=at_once)
            with new_session(None, Setup(seed=1, budget=BUDGET)) as session:
                return (
                    seconds(lambda: run(session, "llm", llm=settings), 1)
                    / session.state.usage.calls
                )

        timed(16)  # imports the SDK
        own = timed(1)
        server.delay = 0.2
        serial, concurrent = timed(1), timed(16)
    report("our work per call, the server's included", "", own * 1000, " ms", most=10)
    detail = f"{duration(concurrent * BUDGET)} against {duration(serial * BUDGET)}"
    report("at once against one at a time, 200 ms replies", detail, serial / concurrent, least=12)
